#include "testing/every_device.h"
#include "testing/restless_fluids.h"

namespace octomd {
namespace {

TEST_P(EveryDevice, NoPairIsMissedInManyRandomFluidsAtDefaultSettings) {
  for (unsigned seed = 100; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const TprFile input = testing::restless_fluid(seed, seed % 5 == 0 ? 1000 : 216);
    testing::expect_no_pair_is_missed(device(), input, 1000, 1);
    testing::expect_no_pair_is_missed(device(), input, 10000, 100);
  }
}

}  // namespace
}  // namespace octomd
