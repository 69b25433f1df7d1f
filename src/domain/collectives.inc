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
  for (int distance = 1; distance < SUBGROUP_WIDTH; distance *= 2) {
    const int lower = subgroup_shuffle_int(total, max(LANE_ID - distance, 0));
    if (LANE_ID >= distance) total += lower;
  }
  return total - value;
}
