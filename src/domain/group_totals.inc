// Sums and maxima of doubles over a work-group, which needs a double of scratch for each work-item.
#pragma once

// All work-items call these together, and each gets the result.
INLINE double over_group(ITEM_PARAM, LOCAL double* scratch, double value, int takes_most) {
  scratch[LOCAL_ID] = value;
  group_barrier();
  for (int reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
    if (LOCAL_ID < reach) {
      const double own = scratch[LOCAL_ID], other = scratch[LOCAL_ID + reach];
      scratch[LOCAL_ID] = takes_most ? fmax(own, other) : own + other;
    }
    group_barrier();
  }
  const double result = scratch[0];
  group_barrier();
  return result;
}

INLINE double group_total(ITEM_PARAM, LOCAL double* scratch, double value) {
  return over_group(ITEM, scratch, value, 0);
}
INLINE double group_most(ITEM_PARAM, LOCAL double* scratch, double value) {
  return over_group(ITEM, scratch, value, 1);
}
