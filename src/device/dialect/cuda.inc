// The kernel dialect on CUDA. docs/kernels.md describes it.
#pragma once

#include "device/dialect/gpu.inc"
#include "device/dialect/ptx.inc"

#define PTX_ARCHITECTURE (__CUDA_ARCH__ / 10)

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE, MIN_RESIDENT_GROUPS)

// A kernel may be started before the ones that it depends on have ended. The compiler may lift a read-only load over
// the wait, but not over a return, so there is one that is never taken.
#if __CUDA_ARCH__ >= 900 && !AS_SM_80
#define WAIT_FOR_INPUTS                              \
  asm volatile("griddepcontrol.wait;" ::: "memory"); \
  if (gridDim.y != 1) return
#define START_CHILDREN asm volatile("griddepcontrol.launch_dependents;" ::: "memory")
#else
#define WAIT_FOR_INPUTS
#endif

#define subgroup_barrier() __syncwarp()

typedef uint LaneMask;
#define ALL_LANES 0xffffffffu
#define subgroup_any(condition) __any_sync(ALL_LANES, condition)
#define subgroup_ballot(condition) __ballot_sync(ALL_LANES, condition)
#define subgroup_shuffle_int(value, lane) __shfl_sync(ALL_LANES, (int)(value), lane)
#define subgroup_shuffle_float(value, lane) __shfl_sync(ALL_LANES, (float)(value), lane)
#define subgroup_shuffle_xor_int(value, mask) __shfl_xor_sync(ALL_LANES, (int)(value), mask)
#define subgroup_shuffle_xor_float(value, mask) __shfl_xor_sync(ALL_LANES, (float)(value), mask)
#define count_lanes(mask) __popc(mask)
#define first_lane(mask) (__ffs(mask) - 1)

#define popcount(bits) __popc(bits)
// About 2 ulp on a GPU; rsqrt, sqrt and division are as exact as the device allows.
#define fast_rsqrt(value) rsqrtf(value)
#define fast_reciprocal(value) __fdividef(1.0f, value)

// Adds to x, y and z.
INLINE void atomic_add_float3(float4* pointer, float3 value) {
#if VECTOR_ATOMICS
  atomicAdd(pointer, make_float4(value.x, value.y, value.z, 0.0f));
#else
  atomicAdd(&pointer->x, value.x);
  atomicAdd(&pointer->y, value.y);
  atomicAdd(&pointer->z, value.z);
#endif
}

INLINE void atomic_add_float4(float4* pointer, float4 value) {
#if VECTOR_ATOMICS
  atomicAdd(pointer, value);
#else
  atomic_add_float3(pointer, make_float3(value.x, value.y, value.z));
  atomicAdd(&pointer->w, value.w);
#endif
}
