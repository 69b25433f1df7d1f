// Where a position falls on the search grid, and which columns are near it.
#pragma once

#include "domain/layout.inc"

// It is monotonic in `coordinate`, and in range even if that is not a number.
INLINE int grid_index(float coordinate, float edge, int count) {
  return (int)fmin(fmax(coordinate * ((float)count / edge), 0.0f), (float)(count - 1));
}

// Without periodic boundaries, an atom outside the grid counts as being at the nearest point inside. That brings no
// two atoms further apart, so the search misses no pair.
INLINE float3 place_on_grid(DeviceBox box, float3 r) {
  if (box.inverse_xx != 0.0f) return r;
  return make_float3(fmin(fmax(r.x - box.corner_x, 0.0f), box.xx), fmin(fmax(r.y - box.corner_y, 0.0f), box.yy),
                     fmin(fmax(r.z - box.corner_z, 0.0f), box.zz));
}

// Each column has one more bin start than bins: the last is its number of atoms.
INLINE int bin_index(GridShape grid, int column, int bin_z) { return column * (grid.bins_z + 1) + bin_z; }

INLINE int column_at(DeviceBox box, GridShape grid, float3 r) {
  const float3 p = place_on_grid(box, r);
  return grid_index(p.x, box.xx, grid.columns_x) * grid.columns_y + grid_index(p.y, box.yy, grid.columns_y);
}

// Whether a rank computes the pairs of its own columns' atoms with this image of another rank's: it does if that lies
// ahead along x or, in its own strip of domains, along y. The other sees the opposite, so exactly one of the two does.
INLINE bool takes_pairs(int rank, int other, int strip_size, int shift) {
  if (other == rank) return true;
  const int a = shift % 5 - 2, b = shift / 5 % 3 - 1, strips = other / strip_size - rank / strip_size;
  return (a != 0 ? a : strips != 0 ? strips : b != 0 ? b : other - rank) > 0;
}

// The distance between two intervals.
INLINE float gap(float low_a, float high_a, float low_b, float high_b) {
  return fmax(fmax(low_a - high_b, low_b - high_a), 0.0f);
}

// The bounds of some atoms, moved by the opposite of a shift, and how far the search goes beyond them.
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

// The square of how far above and below it the probe reaches in column (x, y). It is not positive if that is too far.
INLINE float height_in_reach2(DeviceBox box, GridShape grid, Probe probe, int x, int y) {
  const float width_x = box.xx / (float)grid.columns_x;
  const float width_y = box.yy / (float)grid.columns_y;
  const float gap_x = gap(probe.low.x, probe.high.x, (float)x * width_x, (float)(x + 1) * width_x);
  const float gap_y = gap(probe.low.y, probe.high.y, (float)y * width_y, (float)(y + 1) * width_y);
  return probe.reach * probe.reach - gap_x * gap_x - gap_y * gap_y;
}
