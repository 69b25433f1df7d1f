#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "device/device.h"

namespace octomd::testing {

/// The back ends in OCTOMD_TEST_BACKENDS, which must then all work; without it, those that have a usable device.
std::vector<std::string> backends_under_test();

/// The one device of a back end that all tests of a program share, so that each kernel is built once.
/// It also knows the files named *_test.kernel.
Device& shared_device(const std::string& backend);

/// `TEST_P(EveryDevice, Property)` runs once for each back end.
class EveryDevice : public ::testing::TestWithParam<std::string> {
 protected:
  static Device& device() { return shared_device(GetParam()); }
};

/// Does the same for a fixture derived from EveryDevice.
#define RUN_ON_EVERY_DEVICE(Fixture)                                                                 \
  INSTANTIATE_TEST_SUITE_P(, Fixture, ::testing::ValuesIn(::octomd::testing::backends_under_test()), \
                           [](const auto& backend) { return backend.param; })

}  // namespace octomd::testing

namespace octomd {
using testing::EveryDevice;
}
