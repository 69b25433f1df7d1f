#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace octomd {

/// What a driver says of its device.
struct DeviceLimits {
  std::vector<std::size_t> native_widths;  ///< At which it runs votes and shuffles itself.
  std::size_t max_group_size = 1;
  std::size_t local_bytes = 0;

  bool is_native(int width) const;
};

/// Sets the sub-group width, which OCTOMD_SUBGROUP_WIDTH may force, and the limits on groups and local memory.
/// `is_gpu` must be set already.
void choose_shapes(DeviceProperties& properties, const DeviceLimits& limits);

/// Throws if a kernel that uses collectives has been compiled for another sub-group width than its device's.
void check_subgroup_width(const KernelSpec& spec, const DeviceProperties& device, int compiled_width);

/// Throws if a build's log shows that a kernel has lost its native sub-groups. Intel's CPU runtime then still reports
/// the width that was asked for, but its shuffles return each lane's own value.
void check_subgroups_kept(const KernelSpec& spec, const DeviceProperties& device, std::string_view log);

}  // namespace octomd
