// Where the search looks for the clusters that are near to one.
#pragma once

#include "domain/columns.inc"
#include "pairs/layout.inc"

// Whether the shifts reach all pairs within `radius`, and no pair has two images within `cutoff`.
INLINE bool box_is_large_enough(DeviceBox box, float cutoff, float radius) {
  const bool periodic_z = box.inverse_zz != 0.0f;
  const float b = length(make_float3(box.yx, box.yy, 0.0f));
  const float c = periodic_z ? length(make_float3(box.zx, box.zy, box.zz)) : b;
  const float reach = periodic_z ? fmin(box.yy - fabs(box.zy), box.zz) : box.yy;
  return 2.0f * cutoff <= fmin(box.xx, fmin(b, c)) && radius <= fmin(box.xx, reach);
}

// The first and the end of the clusters that the probe may reach in column (x, y).
INLINE int2 clusters_in_reach(DeviceBox box, GridShape grid, GLOBAL const int* column_starts,
                              GLOBAL const int* bin_starts, Probe probe, int x, int y) {
  const float reach_z2 = height_in_reach2(box, grid, probe, x, y);
  if (!(reach_z2 > 0.0f)) return make_int2(0, 0);
  const float reach_z = sqrt(reach_z2);

  // A column is in the order of z down to the halves of its super-clusters.
  const int run = super_cluster_size / 2;
  const int column = x * grid.columns_y + y;
  const int bottom = bin_starts[bin_index(grid, column, grid_index(probe.low.z - reach_z, box.zz, grid.bins_z))];
  const int top = bin_starts[bin_index(grid, column, grid_index(probe.high.z + reach_z, box.zz, grid.bins_z) + 1)];
  return make_int2((column_starts[column] + bottom / run * run) / cluster_size,
                   (column_starts[column] + (top + run - 1) / run * run) / cluster_size);
}

// From the w of a cluster's bounds, the second half of its outer entries.
INLINE int keepable_atoms(float atoms, float atoms_with_lj) {
  const int with_lj = (1 << (int)atoms_with_lj) - 1;
  const int without = ((1 << (int)atoms) - 1) ^ with_lj;
  return with_lj | (without << cluster_size);
}
