#pragma once

#include "device/device.h"

namespace octomd {

/// How the row kernel is launched on a device.
struct RowShape {
  int subgroups = 1;        ///< Of a work-group.
  int resident_groups = 1;  ///< Without energies and the virial, registers are to leave room for so many.
  int staged_types = 1;     ///< All LJ types if the rows stage their part of the table in local memory, or else 1.
  int staged_bytes = 0;     ///< What a work-group takes for that.
  /// Whether a round's loads are made to start early in the round before.
  bool has_early_loads = false;
};

RowShape row_shape(const DeviceProperties& device, int rows, int lj_types, bool has_far_entries);

}  // namespace octomd
