#include "engine/self_check.h"

#include "testing/every_device.h"

namespace octomd {
namespace {

// tests/test_devices.py has a device that fails.
TEST_P(EveryDevice, ASoundDevicePassesTheSelfCheck) { EXPECT_EQ(self_check(device()), ""); }

}  // namespace
}  // namespace octomd
