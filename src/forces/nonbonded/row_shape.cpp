#include "forces/nonbonded/row_shape.h"

#include <algorithm>

#include "domain/domain.h"
#include "pairs/layout.h"
#include "pairs/row_groups.h"

namespace octomd {

RowShape row_shape(const DeviceProperties& device, int rows, int lj_types, bool has_far_entries) {
  // So many leave each 64 and 72 registers on NVIDIA's GPUs.
  constexpr int most_resident_rows = 32, roomy_resident_rows = 28;
  // With fewer, the waits for memory would cost more than the staging saves.
  constexpr int fewest_resident_rows = 20;
  constexpr int most_staged_types = 64;
  constexpr int quad = sizeof(Float4);
  constexpr int bytes_per_type = (cluster_size / 2 + 1) * quad;

  const int subgroups = rows_per_group(device);
  const int shifts = (shift_away + 1) * quad;
  // Or the i-atoms, which take less.
  const int exchange = device.subgroup_width / 4 * 5 * quad;
  const int per_row = lj_types * (bytes_per_type + (has_far_entries ? quad : 0)) + shifts + exchange;
  const int resident = device.local_bytes_per_unit / (subgroups * per_row + device.local_bytes_per_group) * subgroups;
  const bool has_room = device.local_bytes_per_unit == 0 || resident >= fewest_resident_rows;
  const int staged_types = lj_types <= most_staged_types && has_room ? lj_types : 1;

  // More rows with fewer registers pay only if rows queue for a place, and the LJ table needs no addresses.
  const bool is_tight = device.has_vector_atomics && staged_types == lj_types &&
                        rows * device.sharers > roomy_resident_rows * device.compute_units;
  const bool has_places = device.groups_per_unit == 0 || device.groups_per_unit >= most_resident_rows;
  const int places = device.has_vector_atomics && !is_tight ? roomy_resident_rows : most_resident_rows;
  return {.subgroups = subgroups,
          .resident_groups = (has_places ? places : wanted_resident_rows) / subgroups,
          .staged_types = staged_types,
          .staged_bytes = subgroups * staged_types * bytes_per_type,
          .has_early_loads = is_tight};
}

}  // namespace octomd
