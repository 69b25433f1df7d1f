// Where a position falls on the search grid.
#pragma once

#include "pairs/layout.inc"

// It is monotonic in `coordinate`, and in range even if that is not a number.
INLINE int grid_index(float coordinate, float edge, int count) {
  return (int)fmin(fmax(coordinate * ((float)count / edge), 0.0f), (float)(count - 1));
}

// Each column has one more bin start than bins: the last is its number of atoms.
INLINE int bin_index(GridShape grid, int column, int bin_z) { return column * (grid.bins_z + 1) + bin_z; }
