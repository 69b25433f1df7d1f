// The kernels' side of GroupChunks.
#pragma once

#include "dynamics/layout.inc"

// Stores the work-group's totals of `count` values. `scratch` holds GROUP_SIZE * count. All work-items call this.
INLINE void store_chunk_sums(ITEM_PARAM, const double* values, int count, LOCAL double* scratch, GLOBAL double* row) {
  UNROLL
  for (int k = 0; k < count; ++k) scratch[k * GROUP_SIZE + LOCAL_ID] = values[k];
  group_barrier();
  for (int width = GROUP_SIZE / 2; width > 0; width /= 2) {
    if (LOCAL_ID < width) {
      for (int k = 0; k < count; ++k) scratch[k * GROUP_SIZE + LOCAL_ID] += scratch[k * GROUP_SIZE + LOCAL_ID + width];
    }
    group_barrier();
  }
  for (int k = LOCAL_ID; k < count; k += GROUP_SIZE) row[k] = scratch[k * GROUP_SIZE];
}

INLINE double sum_over_chunks(GLOBAL const double* rows, int row_size, int begin, int end, int element) {
  double total = 0.0;
  for (int chunk = begin; chunk < end; ++chunk) total += rows[chunk * row_size + element];
  return total;
}
