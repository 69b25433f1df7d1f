#include "testing/every_device.h"

#include <map>

#include "device/environment.h"
#include "device/open_device.h"
#include "device/source_file.h"

namespace octomd::testing {

std::vector<std::string> backends_under_test() {
  std::vector<std::string> backends = environment_list("OCTOMD_TEST_BACKENDS");
  if (!backends.empty()) return backends;
  for (const DeviceListing& device : list_devices()) {
    const bool is_new = backends.empty() || backends.back() != device.backend;
    if (device.problem.empty() && is_new) backends.push_back(device.backend);
  }
  return backends;
}

Device& shared_device(const std::string& backend) {
  // Never destroyed: a driver may have shut down by the time that static objects are.
  static auto& devices = *new std::map<std::string, std::unique_ptr<Device>>;
  if (devices.empty()) add_source_files(test_kernel_sources());
  std::unique_ptr<Device>& device = devices[backend];
  if (!device) device = open_device({.backend = backend});
  return *device;
}

RUN_ON_EVERY_DEVICE(EveryDevice);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EveryDevice);

}  // namespace octomd::testing
