// The kernel dialect on HIP. docs/kernels.md describes it.
#pragma once

#include "device/dialect/gpu.inc"

// HIP's second bound counts wavefronts, and not groups, so MIN_RESIDENT_GROUPS does not apply.
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE)
#define WAIT_FOR_INPUTS

// A wavefront runs in step, so this only keeps the compiler from moving loads and stores.
INLINE void subgroup_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#if SUBGROUP_WIDTH == 64
typedef uint64 LaneMask;
#else
typedef uint LaneMask;
#endif
#define ALL_LANES (~(LaneMask)0)
#define subgroup_ballot(condition) ((LaneMask)__ballot((condition) != 0))
#define subgroup_any(condition) (subgroup_ballot(condition) != 0)
#define subgroup_shuffle_int(value, lane) __shfl((int)(value), lane, SUBGROUP_WIDTH)
#define subgroup_shuffle_float(value, lane) __shfl((float)(value), lane, SUBGROUP_WIDTH)
#define subgroup_shuffle_xor_int(value, mask) __shfl_xor((int)(value), mask, SUBGROUP_WIDTH)
#define subgroup_shuffle_xor_float(value, mask) __shfl_xor((float)(value), mask, SUBGROUP_WIDTH)
// HIP's own functions for these return unsigned numbers.
#define count_lanes(mask) __builtin_popcountll((LaneMask)(mask))
INLINE int first_lane(LaneMask mask) { return mask ? __builtin_ctzll(mask) : -1; }
#define popcount(bits) __builtin_popcount(bits)

// Good to 1 ulp.
#define fast_rsqrt(value) __builtin_amdgcn_rsqf(value)
#define fast_reciprocal(value) __builtin_amdgcn_rcpf(value)
// HIP would take these in double precision.
INLINE float rsqrt(float value) { return rsqrtf(value); }
INLINE float sinpi(float value) { return sinpif(value); }
INLINE float cospi(float value) { return cospif(value); }

// Adds to x, y and z.
INLINE void atomic_add_float3(float4* pointer, float3 value) {
  atomic_add_float((float*)pointer, value.x);
  atomic_add_float((float*)pointer + 1, value.y);
  atomic_add_float((float*)pointer + 2, value.z);
}

INLINE void atomic_add_float4(float4* pointer, float4 value) {
  atomic_add_float3(pointer, make_float3(value.x, value.y, value.z));
  atomic_add_float((float*)pointer + 3, value.w);
}
