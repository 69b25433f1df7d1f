#pragma once

#include "device/device.h"

namespace octomd {

/// With fewer sub-groups than this, a compute unit that walks rows mostly waits for memory.
constexpr int wanted_resident_rows = 24;

/// The rows that a work-group takes, a sub-group each. A group holds its place until its longest row ends, so it takes
/// several only where a compute unit has too few places for groups.
inline int rows_per_group(const DeviceProperties& device) {
  if (device.groups_per_unit == 0 || !device.independent_subgroups) return 1;
  return (wanted_resident_rows + device.groups_per_unit - 1) / device.groups_per_unit;
}

}  // namespace octomd
