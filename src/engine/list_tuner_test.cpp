#include "engine/list_tuner.h"

#include <gmock/gmock.h>

#include <string>

#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/restless_fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST_P(EveryDevice, NoPairIsMissedInRandomFluidsAtDefaultSettings) {
  // Each fluid has kernels of its own, which only the CPU need not compile.
  for (unsigned seed = device().is_cpu() ? 0 : 22; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const TprFile input = testing::restless_fluid(seed, 216);
    if (device().is_cpu()) testing::expect_no_pair_is_missed(device(), input, 300, 1);
    testing::expect_no_pair_is_missed(device(), input, 1000, 50);
  }
}

/// Two atoms that start 3 nm apart and meet head on after 100 steps.
TprFile duel() {
  TprFile input = testing::make_fluid({.spacing = 3, .box = {9, 9, 9}, .time_step = 0.001});
  input.state.velocities = {{13, 0, 0}, {-13, 0, 0}};
  return input;
}

TEST_P(EveryDevice, AtomsFromBeyondAFixedListBounce) {
  TprFile input = duel();
  input.params.pair_list = {.interval = 200, .radius = 1.1, .energy_tolerance = -1};
  Simulation simulation(device(), input.system, input.params, input.state, {}, {});
  simulation.run_until(200);
  EXPECT_NEAR(simulation.state().velocities[0].x, -13, 1.5);
  EXPECT_THAT(simulation.describe_run(), Contains(HasSubstr("Changes of the pair lists")));
}

TEST_P(EveryDevice, ListsShortenForABoxThatShrinksWithinABatch) {
  TprFile input = duel();
  input.state.velocities = {{0, 25, 0}, {0, -25, 0}};
  input.params.deformation = Deformation{{{{}, {}, {0, 0, -90}}}, input.state.box};
  Simulation simulation(device(), input.system, input.params, input.state, {.list_interval = 25}, {});
  simulation.run_until(76);
  EXPECT_NEAR(simulation.state().box[2].z, 2.16, 1e-4);
  EXPECT_THAT(simulation.describe_run(), Contains(HasSubstr("Changes of the pair lists")));
}

TEST_P(EveryDevice, ListsLastLongerAgainOnceTheAtomsHaveSlowedDown) {
  TprFile input = duel();
  input.params.pair_list = {.interval = 100, .radius = 1.1, .energy_tolerance = -1};
  input.params.thermostat = {.kind = ThermostatKind::berendsen, .interval = 1, .groups = {{6, 1, 0.02}}};
  Simulation simulation(device(), input.system, input.params, input.state, {}, {});
  const auto lasts_long = Contains(HasSubstr("searched every 100 steps"));
  simulation.run_until(200);
  EXPECT_THAT(simulation.describe(), ::testing::Not(lasts_long));
  simulation.run_until(7000);
  EXPECT_THAT(simulation.describe(), lasts_long);
}

TEST_P(EveryDevice, KeptBuffersGiveWayToNewSettings) {
  TprFile input = testing::restless_fluid(0, 1728);
  const auto make_tuner = [&] { return ListTuner(device(), 1, input.system, input.params, {}, {}, 20, input.state); };
  ListTuner tuner = make_tuner();
  const ListSettings first = tuner.choose();
  EXPECT_EQ(tuner.choose(), first);
  input.params.time_step /= 2;
  tuner.follow_parameters();
  EXPECT_LT(tuner.choose().outer_radius, first.outer_radius);
  EXPECT_EQ(tuner.choose(), make_tuner().choose());
}

}  // namespace
}  // namespace octomd
