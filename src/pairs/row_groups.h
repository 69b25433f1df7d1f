#pragma once

#include "device/device.h"

namespace octomd {

/// With fewer sub-groups than this, a compute unit that walks rows mostly waits for memory.
constexpr int wanted_resident_rows = 24;

/// The rows that a work-group takes, a sub-group each. Several start sooner and take less local memory, but more
/// registers than lanes that share their atomics can spare. Those take only as many as it takes to fill a compute unit.
inline int rows_per_group(const DeviceProperties& device) {
  if (device.groups_per_unit == 0 || !device.independent_subgroups) return 1;
  return device.has_vector_atomics ? 4 : (wanted_resident_rows + device.groups_per_unit - 1) / device.groups_per_unit;
}

}  // namespace octomd
