// Where a position falls on the search grid.
#pragma once

#include "pairs/layout.inc"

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
