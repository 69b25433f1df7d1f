// Where the search looks for the clusters that are near to one.
#pragma once

#include "pairs/grid.inc"

// Gives each pair of clusters to one of the two. Going by parity, not by direction, makes rows of like length.
// An i-cluster of the halo, whose clusters start at `first_cluster`, gets all of its pairs.
INLINE bool owns_pair(int i_cluster, int j_cluster, int shift, int first_cluster) {
  if (j_cluster < first_cluster) return true;
  const int clusters_per_super = super_cluster_size / cluster_size;
  const bool same_super = i_cluster / clusters_per_super == j_cluster / clusters_per_super;
  const int i = same_super ? i_cluster : i_cluster / clusters_per_super;
  const int j = same_super ? j_cluster : j_cluster / clusters_per_super;
  return i == j ? shift >= shift_none : ((i + j) & 1) == (i < j);
}

// The distance between two intervals.
INLINE float gap(float low_a, float high_a, float low_b, float high_b) {
  return fmax(fmax(low_a - high_b, low_b - high_a), 0.0f);
}

// Whether the shifts reach all pairs within `radius`, and no pair has two images within `cutoff`.
INLINE bool box_is_large_enough(DeviceBox box, float cutoff, float radius) {
  const bool periodic_z = box.inverse_zz != 0.0f;
  const float b = length(make_float3(box.yx, box.yy, 0.0f));
  const float c = periodic_z ? length(make_float3(box.zx, box.zy, box.zz)) : b;
  const float reach = periodic_z ? fmin(box.yy - fabs(box.zy), box.zz) : box.yy;
  return 2.0f * cutoff <= fmin(box.xx, fmin(b, c)) && radius <= fmin(box.xx, reach);
}

// The i-cluster's bounds, moved by the opposite of a shift, and how far the search goes beyond them.
typedef struct {
  float3 low, high;
  float reach;
} Probe;

INLINE Probe make_probe(DeviceBox box, float3 low, float3 high, float3 shift, float radius) {
  Probe probe;
  probe.low = place_on_grid(box, low - shift);
  probe.high = place_on_grid(box, high - shift);
  // Rounding can leave an atom just outside its column.
  probe.reach = radius + 1e-6f * (box.xx + box.yy + box.zz);
  return probe;
}

INLINE bool reaches_the_box(DeviceBox box, Probe probe, int shift) {
  if (box.inverse_xx == 0.0f) return shift == shift_none;
  const bool periodic_z = box.inverse_zz != 0.0f;
  const bool reaches_z = periodic_z ? gap(probe.low.z, probe.high.z, 0.0f, box.zz) <= probe.reach : shift / 15 == 1;
  return reaches_z && gap(probe.low.x, probe.high.x, 0.0f, box.xx) <= probe.reach &&
         gap(probe.low.y, probe.high.y, 0.0f, box.yy) <= probe.reach;
}

typedef struct {
  int first_x, end_x, first_y, end_y;
} ColumnRange;

INLINE ColumnRange columns_in_reach(DeviceBox box, GridShape grid, Probe probe) {
  const ColumnRange range = {grid_index(probe.low.x - probe.reach, box.xx, grid.columns_x),
                             grid_index(probe.high.x + probe.reach, box.xx, grid.columns_x) + 1,
                             grid_index(probe.low.y - probe.reach, box.yy, grid.columns_y),
                             grid_index(probe.high.y + probe.reach, box.yy, grid.columns_y) + 1};
  return range;
}

// The first and the end of the clusters that the probe may reach in column (x, y).
INLINE int2 clusters_in_reach(DeviceBox box, GridShape grid, GLOBAL const int* column_starts,
                              GLOBAL const int* bin_starts, Probe probe, int x, int y) {
  const float width_x = box.xx / (float)grid.columns_x;
  const float width_y = box.yy / (float)grid.columns_y;
  const float gap_x = gap(probe.low.x, probe.high.x, (float)x * width_x, (float)(x + 1) * width_x);
  const float gap_y = gap(probe.low.y, probe.high.y, (float)y * width_y, (float)(y + 1) * width_y);
  const float reach_z2 = probe.reach * probe.reach - gap_x * gap_x - gap_y * gap_y;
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
