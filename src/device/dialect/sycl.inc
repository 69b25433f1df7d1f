// The kernel dialect on SYCL. docs/kernels.md describes it.
#pragma once

// <sycl/sycl.hpp> would treble the time of each build.
#include <sycl/atomic_fence.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#include <sycl/ext/oneapi/sub_group_mask.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/group_barrier.hpp>

// This hides the C library, which those headers bring. The host closes it after the kernel's file.
namespace kernels {

namespace oneapi = sycl::ext::oneapi;

// The sizes are attributes, since DPC++ 2025.3 gives a kernel only the first of its properties.
#define KERNEL                                                                             \
  extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((oneapi::experimental::nd_range_kernel<1>)) \
      [[sycl::reqd_work_group_size(GROUP_SIZE),                                            \
        sycl::reqd_sub_group_size(SUBGROUP_WIDTH)]] __attribute__((always_inline)) void
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define TABLE static constexpr
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
// A CPU runtime takes minutes to compile unrolled collectives.
#if ON_GPU
#define UNROLL_COLLECTIVE UNROLL
#else
#define UNROLL_COLLECTIVE NO_UNROLL
#endif

#include "device/dialect/vector_types.inc"

#define WORK_ITEM oneapi::this_work_item::get_nd_item<1>()
#define WORK_GROUP oneapi::this_work_item::get_work_group<1>()
#define SUB_GROUP oneapi::this_work_item::get_sub_group()

template <typename T, int count>
struct alignas(16) LocalArray {
  T items[count];
};
#define LOCAL_ARRAY(type, name, count) \
  type* const name = oneapi::group_local_memory_for_overwrite<LocalArray<type, (count)>>(WORK_GROUP)->items
#define LARGE_LOCAL_ARRAY LOCAL_ARRAY

#define ITEM_PARAM int
#define ITEM 0
#define KERNEL_PROLOGUE
#define WAIT_FOR_INPUTS

#define LOCAL_ID ((int)WORK_ITEM.get_local_id(0))
#define GROUP_ID ((int)WORK_ITEM.get_group(0))
#define GROUP_COUNT ((int)WORK_ITEM.get_group_range(0))
#define GLOBAL_ID ((int)WORK_ITEM.get_global_id(0))
#define LANE_ID (LOCAL_ID & (SUBGROUP_WIDTH - 1))
#define SUBGROUP_ID (LOCAL_ID / SUBGROUP_WIDTH)

INLINE void group_barrier() { sycl::group_barrier(WORK_GROUP); }
INLINE void subgroup_barrier() { sycl::group_barrier(SUB_GROUP); }

typedef std::conditional_t<(SUBGROUP_WIDTH > 32), uint64, uint> LaneMask;
#define ALL_LANES (~(LaneMask)0 >> (8 * sizeof(LaneMask) - SUBGROUP_WIDTH))
INLINE int count_lanes(LaneMask mask) { return sycl::popcount(mask); }
INLINE int first_lane(LaneMask mask) { return mask ? (int)sycl::ctz(mask) : -1; }

INLINE bool subgroup_any(bool condition) { return sycl::any_of_group(SUB_GROUP, condition); }
INLINE LaneMask subgroup_ballot(bool condition) {
  LaneMask mask;
  oneapi::group_ballot(SUB_GROUP, condition).extract_bits(mask);
  return mask;
}
#define subgroup_shuffle_int(value, lane) \
  sycl::select_from_group(SUB_GROUP, (int)(value), (lane) & (SUBGROUP_WIDTH - 1))
#define subgroup_shuffle_float(value, lane) int_as_float(subgroup_shuffle_int(float_as_int(value), lane))
#define subgroup_shuffle_xor_int(value, mask) sycl::permute_group_by_xor(SUB_GROUP, (int)(value), mask)
#define subgroup_shuffle_xor_float(value, mask) sycl::permute_group_by_xor(SUB_GROUP, (float)(value), mask)

using sycl::acos, sycl::asin, sycl::atan, sycl::atan2, sycl::cos, sycl::cospi, sycl::sin, sycl::sinpi, sycl::tan;
using sycl::cbrt, sycl::hypot, sycl::pow, sycl::rsqrt, sycl::sqrt, sycl::erf, sycl::erfc, sycl::fma;
using sycl::ceil, sycl::floor, sycl::fmod, sycl::rint, sycl::round, sycl::trunc, sycl::copysign, sycl::fabs, sycl::abs;
using sycl::cosh, sycl::sinh, sycl::tanh, sycl::exp, sycl::exp2, sycl::expm1, sycl::log, sycl::log1p, sycl::log2;
using sycl::isfinite, sycl::isnan;

// SYCL's own want both arguments of one type.
#define MIXED_FUNCTION(name)                                                                                 \
  template <typename A, typename B, typename = std::enable_if_t<std::is_scalar_v<A> && std::is_scalar_v<B>>> \
  INLINE auto name(A a, B b) {                                                                               \
    using Common = decltype(a + b);                                                                          \
    return (Common)sycl::name((Common)a, (Common)b);                                                         \
  }
MIXED_FUNCTION(min)
MIXED_FUNCTION(max)
MIXED_FUNCTION(fmin)
MIXED_FUNCTION(fmax)

INLINE int popcount(uint bits) { return sycl::popcount(bits); }
INLINE uint mul_hi(uint a, uint b) { return sycl::mul_hi(a, b); }
INLINE int float_as_int(float value) { return sycl::bit_cast<int>(value); }
INLINE float int_as_float(int value) { return sycl::bit_cast<float>(value); }
// It saturates, also at a NaN.
INLINE int round_to_int(float value) { return (int)fmin(fmax(rint(value), -0x1p31f), 0x1p31f - 128.0f); }
// The native functions of a CPU runtime may have only 12 good bits.
INLINE float fast_rsqrt(float value) { return ON_GPU ? sycl::native::rsqrt(value) : 1.0f / sqrt(value); }
INLINE float fast_reciprocal(float value) { return ON_GPU ? sycl::native::recip(value) : 1.0f / value; }

#if SOFT_DOUBLES
#include "device/dialect/soft_double.inc"
#else
#define double_as_bits(value) sycl::bit_cast<uint64>(value)
#define bits_as_double(bits) sycl::bit_cast<double>(bits)
#endif

template <typename T>
INLINE auto in_global(T* pointer) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                          sycl::access::address_space::global_space>(*pointer);
}
template <typename T>
INLINE auto in_local(T* pointer) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                          sycl::access::address_space::local_space>(*pointer);
}

// These return the old value.
#define atomic_add_int(pointer, value) in_global(pointer).fetch_add(value)
#define atomic_min_int(pointer, value) in_global(pointer).fetch_min(value)
#define atomic_max_int(pointer, value) in_global(pointer).fetch_max(value)
#define atomic_or_int(pointer, value) in_global(pointer).fetch_or(value)
#define atomic_add_local_int(pointer, value) in_local(pointer).fetch_add(value)
#define atomic_min_local_int(pointer, value) in_local(pointer).fetch_min(value)
#define atomic_max_local_int(pointer, value) in_local(pointer).fetch_max(value)
#define atomic_or_local_int(pointer, value) in_local(pointer).fetch_or(value)
template <typename T>
INLINE T atomic_compare_exchange_int(T* pointer, std::decay_t<T> expected, std::decay_t<T> value) {
  in_global(pointer).compare_exchange_strong(expected, value);
  return expected;
}

INLINE void atomic_add_float(float* pointer, float value) { in_global(pointer) += value; }
INLINE void atomic_add_local_float(float* pointer, float value) { in_local(pointer) += value; }

#if NARROW_ATOMICS
#define atomic_exchange_int(pointer, value) in_global(pointer).exchange(value)
#define device_fence() sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device)
#include "device/dialect/narrow_atomics.inc"
#else
INLINE void atomic_add_int64(uint64* pointer, uint64 value) { in_global(pointer) += value; }

INLINE void atomic_add_double(double* pointer, double value) {
#if SOFT_DOUBLES
  const auto word = in_global(&pointer->bits);
  uint64 seen = word.load();
  while (!word.compare_exchange_strong(seen, double_as_bits(bits_as_double(seen) + value))) {
  }
#else
  in_global(pointer) += value;
#endif
}
#endif

// Adds to x, y and z.
INLINE void atomic_add_float3(float4* pointer, float3 value) {
  atomic_add_float(&pointer->x, value.x);
  atomic_add_float(&pointer->y, value.y);
  atomic_add_float(&pointer->z, value.z);
}

INLINE void atomic_add_float4(float4* pointer, float4 value) {
  atomic_add_float3(pointer, make_float3(value.x, value.y, value.z));
  atomic_add_float(&pointer->w, value.w);
}

#include "device/dialect/vectors.inc"
