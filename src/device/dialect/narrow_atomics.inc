// Atomic sums of 64 bits on a device whose atomics have 32. A sum is whole only once its kernel has ended.
#pragma once

INLINE void atomic_add_int64(GLOBAL uint64* pointer, uint64 value) {
  GLOBAL uint* halves = (GLOBAL uint*)pointer;
  const uint before = atomic_add_int(halves, (uint)value);
  atomic_add_int(halves + 1, (uint)(value >> 32) + (before + (uint)value < before));
}

// The upper half is its own lock: while a work-item adds, it holds a NaN that no sum gives.
INLINE void atomic_add_double(GLOBAL double* pointer, double value) {
  const uint locked = 0xfff7a5a5;
  GLOBAL uint* halves = (GLOBAL uint*)pointer;
  // Lanes that run in step would wait for ever if the compiler moved the unlocking behind the loop.
  volatile int is_done = 0;
  while (!is_done) {
    const uint upper = atomic_exchange_int(halves + 1, locked);
    if (upper == locked) continue;
    device_fence();
    const uint lower = atomic_or_int(halves, 0u);
    const uint64 total = double_as_bits(bits_as_double((uint64)upper << 32 | lower) + value);
    atomic_exchange_int(halves, (uint)total);
    device_fence();
    atomic_exchange_int(halves + 1, (uint)(total >> 32));
    is_done = 1;
  }
}
