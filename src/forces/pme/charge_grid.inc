// The grid that charges are spread on. It holds floats, but with EXACT_SUMS each two neighbours are one integer: the
// first plus 2^32 times the second.
#pragma once

INLINE void add_whole_pair(GLOBAL float* grid, int even_point, int first, int second) {
  atomic_add_int64((GLOBAL uint64*)(grid + even_point), (uint64)(int64)first + ((uint64)second << 32));
}

INLINE void add_to_point(GLOBAL float* grid, int point, float value) {
  if (EXACT_SUMS) {
    atomic_add_int64((GLOBAL uint64*)grid + point / 2, (uint64)(int64)round_to_int(value) << (point % 2 * 32));
  } else {
    atomic_add_float(grid + point, value);
  }
}

// The charges of two neighbours, from the bits that the grid has for them.
INLINE float2 charges_of_pair(float2 stored) {
  if (!EXACT_SUMS) return stored;
  const int first = float_as_int(stored.x);
  return make_float2((float)first, (float)(float_as_int(stored.y) + (first < 0 ? 1 : 0)));
}
