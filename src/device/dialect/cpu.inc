// The kernel dialect in C++. docs/kernels.md describes it. A work-group is one work-item, and a kernel's file is the
// body of a class that derives from cpu::WorkItem.
#pragma once

#include "device/cpu/compiled_file.h"
#include "device/dialect/cpu_math.inc"

#define GROUP_SIZE 1
#define SUBGROUP_WIDTH 1

// Forced inlining would take minutes where options that are no longer constants select among large bodies.
#define INLINE inline
#define KERNEL __attribute__((always_inline)) inline void
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define TABLE static constexpr
#define UNROLL
#define NO_UNROLL
#define UNROLL_COLLECTIVE

// A count may be an option, which makes an array of variable length.
#define LOCAL_ARRAY(type, name, count) type name[count] __attribute__((aligned(16)))
#define LARGE_LOCAL_ARRAY LOCAL_ARRAY

// The build reads these lists.
#define FLOAT_OPTIONS(...)

#define ITEM_PARAM int
#define ITEM 0
#define KERNEL_PROLOGUE
#define WAIT_FOR_INPUTS

#define LOCAL_ID 0
#define GROUP_ID (+item_group)
#define GROUP_COUNT (+item_work.group_count)
#define GLOBAL_ID GROUP_ID
#define LANE_ID 0
#define SUBGROUP_ID 0

#define group_barrier()
#define subgroup_barrier()

#define ALL_LANES 1u
#define subgroup_any(condition) ((condition) != 0)
#define subgroup_ballot(condition) ((LaneMask)((condition) != 0))
#define subgroup_shuffle_int(value, lane) ((int)(value))
#define subgroup_shuffle_float(value, lane) ((float)(value))
#define subgroup_shuffle_xor_int(value, mask) ((int)(value))
#define subgroup_shuffle_xor_float(value, mask) ((float)(value))
#define count_lanes(mask) __builtin_popcount(mask)
#define first_lane(mask) (__builtin_ffs(mask) - 1)

#define atomic_add_float(pointer, value) add_to_sum<float>(item_work, pointer, {(float)(value)})
#define atomic_add_double(pointer, value) add_to_sum<double>(item_work, pointer, {(double)(value)})
#define atomic_add_float3(pointer, value) add_to_sums(item_work, pointer, value)
#define atomic_add_float4(pointer, value) add_to_sums(item_work, pointer, value)

namespace octomd::cpu::dialect {

typedef uint LaneMask;

// Replaces a value by change(value), and returns the old one.
template <typename T, typename Change>
INLINE T change_atomically(T* pointer, Change change) {
  T seen, wanted;
  __atomic_load(pointer, &seen, __ATOMIC_RELAXED);
  do {
    wanted = change(seen);
    if (__builtin_memcmp(&wanted, &seen, sizeof seen) == 0) break;
  } while (!__atomic_compare_exchange(pointer, &seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return seen;
}

template <typename T>
INLINE T replace(T* pointer, T value) {
  const T old = *pointer;
  *pointer = value;
  return old;
}

// These return the old value.
#define INTEGER_ATOMICS(T)                                                                          \
  INLINE T atomic_add_int(T* p, T value) { return __atomic_fetch_add(p, value, __ATOMIC_RELAXED); } \
  INLINE T atomic_or_int(T* p, T value) { return __atomic_fetch_or(p, value, __ATOMIC_RELAXED); }   \
  INLINE T atomic_min_int(T* p, T value) {                                                          \
    return change_atomically(p, [=](T old) { return min(old, value); });                            \
  }                                                                                                 \
  INLINE T atomic_max_int(T* p, T value) {                                                          \
    return change_atomically(p, [=](T old) { return max(old, value); });                            \
  }                                                                                                 \
  INLINE T atomic_compare_exchange_int(T* p, T expected, T value) {                                 \
    return __sync_val_compare_and_swap(p, expected, value);                                         \
  }                                                                                                 \
  INLINE T atomic_add_local_int(T* p, T value) { return replace<T>(p, *p + value); }                \
  INLINE T atomic_or_local_int(T* p, T value) { return replace<T>(p, *p | value); }                 \
  INLINE T atomic_min_local_int(T* p, T value) { return replace<T>(p, min(*p, value)); }            \
  INLINE T atomic_max_local_int(T* p, T value) { return replace<T>(p, max(*p, value)); }
INTEGER_ATOMICS(int)
INTEGER_ATOMICS(uint)

INLINE void atomic_add_local_float(float* pointer, float value) { *pointer += value; }
INLINE void atomic_add_int64(uint64* pointer, uint64 value) { __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED); }

// A sum goes to the thread's own copy of the buffer if there is one, which is when the task names it in adds_to().
template <typename Number, int count>
INLINE void add_to_sum(const Work& work, Number* pointer, const Number (&values)[count]) {
  if (work.thread_count > 1) {
    const PartialSums* sums = work.sums_at(pointer);
    if (sums == nullptr) {
      for (int i = 0; i < count; ++i) change_atomically(pointer + i, [&](Number old) { return old + values[i]; });
      return;
    }
    const std::size_t offset = (std::byte*)pointer - sums->buffer;
    sums->marks[offset / PartialSums::block_bytes] = sizeof(Number);
    pointer = (Number*)(sums->copy + offset);
  }
  for (int i = 0; i < count; ++i) pointer[i] += values[i];
}

INLINE void add_to_sums(const Work& work, float4* pointer, float3 a) { add_to_sum(work, &pointer->x, {a.x, a.y, a.z}); }
INLINE void add_to_sums(const Work& work, float4* pointer, float4 a) {
  add_to_sum(work, &pointer->x, {a.x, a.y, a.z, a.w});
}

#include "device/dialect/vectors.inc"

}  // namespace octomd::cpu::dialect

#define device_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define peek_int(pointer) __atomic_load_n(pointer, __ATOMIC_RELAXED)
