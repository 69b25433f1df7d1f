// The kernel dialect on CUDA. docs/kernels.md describes it.
#pragma once

typedef unsigned int uint;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long int64;
typedef unsigned long long uint64;

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE, MIN_RESIDENT_GROUPS)
#define INLINE __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define TABLE __device__ const
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define UNROLL_COLLECTIVE UNROLL

#define LOCAL_ARRAY(type, name, count) __shared__ type name[count]
#define LARGE_LOCAL_ARRAY(type, name, count) extern __shared__ __align__(16) type name[]

// A function that uses ids, barriers or collectives starts its parameters with ITEM_PARAM, and callers pass ITEM.
#define ITEM_PARAM int
#define ITEM 0

#define LOCAL_ID ((int)threadIdx.x)
#define GROUP_ID ((int)blockIdx.x)
#define GROUP_COUNT ((int)gridDim.x)
#define GLOBAL_ID (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define LANE_ID (LOCAL_ID & (SUBGROUP_WIDTH - 1))
#define SUBGROUP_ID (LOCAL_ID / SUBGROUP_WIDTH)

#define KERNEL_PROLOGUE __builtin_assume(threadIdx.x < GROUP_SIZE)

// A kernel may be started before the ones that it depends on have ended. The compiler may lift a read-only load over
// the wait, but not over a return, so there is one that is never taken.
#if __CUDA_ARCH__ >= 900
#define WAIT_FOR_INPUTS                              \
  asm volatile("griddepcontrol.wait;" ::: "memory"); \
  if (gridDim.y != 1) return
#else
#define WAIT_FOR_INPUTS
#endif

#define group_barrier() __syncthreads()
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
#define mul_hi(a, b) __umulhi(a, b)
#define float_as_int(value) __float_as_int(value)
#define int_as_float(value) __int_as_float(value)
#define round_to_int(value) __float2int_rn(value)
// About 2 ulp on a GPU; rsqrt, sqrt and division are as exact as the device allows.
#define fast_rsqrt(value) rsqrtf(value)
#define fast_reciprocal(value) __fdividef(1.0f, value)

// These return the old value.
#define atomic_add_int(pointer, value) atomicAdd(pointer, value)
#define atomic_add_local_int(pointer, value) atomicAdd(pointer, value)
#define atomic_min_int(pointer, value) atomicMin(pointer, value)
#define atomic_max_int(pointer, value) atomicMax(pointer, value)
#define atomic_min_local_int(pointer, value) atomicMin(pointer, value)
#define atomic_max_local_int(pointer, value) atomicMax(pointer, value)
#define atomic_or_int(pointer, value) atomicOr(pointer, value)
#define atomic_or_local_int(pointer, value) atomicOr(pointer, value)
#define atomic_compare_exchange_int(pointer, expected, value) atomicCAS(pointer, expected, value)

INLINE void atomic_add_int64(uint64* pointer, uint64 value) { atomicAdd(pointer, value); }
INLINE void atomic_add_float(float* pointer, float value) { atomicAdd(pointer, value); }
INLINE void atomic_add_local_float(float* pointer, float value) { atomicAdd(pointer, value); }
INLINE void atomic_add_double(double* pointer, double value) { atomicAdd(pointer, value); }

// Adds to x, y and z.
INLINE void atomic_add_float3(float4* pointer, float3 value) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(pointer, make_float4(value.x, value.y, value.z, 0.0f));
#else
  atomicAdd(&pointer->x, value.x);
  atomicAdd(&pointer->y, value.y);
  atomicAdd(&pointer->z, value.z);
#endif
}

INLINE void atomic_add_float4(float4* pointer, float4 value) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(pointer, value);
#else
  atomic_add_float3(pointer, make_float3(value.x, value.y, value.z));
  atomicAdd(&pointer->w, value.w);
#endif
}

#include "device/dialect/vectors.inc"
