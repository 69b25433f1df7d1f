#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/device.h"
#include "device/opencl/api.h"

namespace octomd::opencl {

/// An OpenCL device, and how kernels are built for it.
struct Target {
  cl_device_id id = nullptr;
  DeviceProperties properties;
  int nvidia_architecture = 0;  ///< Such as 90, or 0.
  bool is_integrated = false;
  bool has_native_subgroups = false;  ///< At the width in `properties`.
  std::string build_flags;
  std::string card;     ///< As in DeviceListing.
  std::string problem;  ///< Why it cannot be used; empty if it can.
};

/// The width that the driver has given a kernel's sub-groups, if it tells.
std::optional<int> subgroup_width_of(cl_kernel kernel, int group_size, const Target& target);

/// The devices of all platforms, GPUs first. Throws if there are none.
std::vector<Target> find_targets();

}  // namespace octomd::opencl
