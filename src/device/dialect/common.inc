// The part of the kernel dialect that is the same on every back end.
#pragma once

// The first statement of every kernel. Between its two halves, a kernel may do what touches no buffer that any task
// writes; every work-item must then reach the second.
#define KERNEL_BEGIN \
  KERNEL_PROLOGUE;   \
  WAIT_FOR_INPUTS

#ifndef START_CHILDREN
#define START_CHILDREN
#endif

// Whether the device's Summation is exact.
#ifndef EXACT_SUMS
#define EXACT_SUMS 0
#endif

// As in sm_90, where kernels may hold inline PTX.
#ifndef PTX_ARCHITECTURE
#define PTX_ARCHITECTURE 0
#endif

// The switches that kernels test themselves. OCTOMD_KERNEL_DEFINES sets them.
#ifndef WITHOUT_PREFETCH
#define WITHOUT_PREFETCH 0
#endif
#ifndef WITHOUT_PEEKING
#define WITHOUT_PEEKING 0
#endif

// Whether a shuffle is cheaper than a trip through local memory.
#ifndef NATIVE_SHUFFLES
#define NATIVE_SHUFFLES 1
#endif

// Each lane gets its own of consecutive uints in global memory. All pass the same pointer.
#ifndef subgroup_block_read
#define subgroup_block_read(pointer) ((pointer)[LANE_ID])
#endif

// A hint that the sub-group will soon read so many elements of global memory. All lanes pass the same.
#ifndef fetch_ahead
#define fetch_ahead(pointer, count)
#endif

// Whether fast_rsqrt(1) is known to be exactly 1.
#ifndef EXACT_ROOT_OF_ONE
#define EXACT_ROOT_OF_ONE 0
#endif

// a b + c, held between 0 and 1. On a GPU that costs no more than the sum.
#ifndef clamped_fma
#define clamped_fma(a, b, c) fmin(fmax((a) * (b) + (c), 0.0f), 1.0f)
#endif

// A hint that what comes before it should start before what follows.
#ifndef keep_order
#define keep_order() ((void)0)
#endif

// Formulas in physics/ are written in these, so that the host can compile them in double precision.
typedef float real;
typedef float3 real3;
#define REAL(value) ((float)(value))
#define make_real3(x, y, z) make_float3(x, y, z)

INLINE float3 xyz(float4 a) { return make_float3(a.x, a.y, a.z); }
INLINE float4 with_w(float3 a, float w) { return make_float4(a.x, a.y, a.z, w); }

// The lanes below this one.
#define LOWER_LANES ((((LaneMask)1) << LANE_ID) - 1)

// Every lane gets the sum.
INLINE float subgroup_sum(ITEM_PARAM, float value) {
#ifdef NATIVE_SUM
  return NATIVE_SUM(value);
#else
  UNROLL_COLLECTIVE
  for (int mask = SUBGROUP_WIDTH / 2; mask > 0; mask /= 2) value += subgroup_shuffle_xor_float(value, mask);
  return value;
#endif
}

// Adds to x, y and z.
INLINE void atomic_add_local_float3(LOCAL float4* pointer, float3 value) {
  atomic_add_local_float((LOCAL float*)pointer, value.x);
  atomic_add_local_float((LOCAL float*)pointer + 1, value.y);
  atomic_add_local_float((LOCAL float*)pointer + 2, value.z);
}
