// Maxima and running sums over a sub-group. All of its lanes call these together.
#pragma once

INLINE float subgroup_max(ITEM_PARAM, float value) {
  UNROLL_COLLECTIVE
  for (int mask = SUBGROUP_WIDTH / 2; mask > 0; mask /= 2) value = fmax(value, subgroup_shuffle_xor_float(value, mask));
  return value;
}

// The sum of `value` over the lanes below this one.
INLINE int sum_of_lower_lanes(ITEM_PARAM, int value) {
  int total = value;
  UNROLL_COLLECTIVE
  for (int distance = 1; distance < SUBGROUP_WIDTH; distance *= 2) {
#if PTX_ARCHITECTURE && SUBGROUP_WIDTH == 32
    // The shuffle itself tells which lanes have a source, which halves the instructions.
    asm volatile("{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.s32 %0, %0, t; }"
                 : "+r"(total)
                 : "r"(distance));
#else
    const int lower = subgroup_shuffle_int(total, max(LANE_ID - distance, 0));
    if (LANE_ID >= distance) total += lower;
#endif
  }
  return total - value;
}

// The lanes' items stand in one queue, in which this lane's begin at `start`. Returns the lane that has `item`.
INLINE int lane_of_item(ITEM_PARAM, int start, int item) {
  int lane = 0;
  UNROLL_COLLECTIVE
  for (int step = SUBGROUP_WIDTH / 2; step > 0; step /= 2)
    lane += subgroup_shuffle_int(start, lane + step) <= item ? step : 0;
  return lane;
}
