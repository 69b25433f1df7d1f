// The part of the kernel dialect that CUDA and HIP share.
#pragma once

typedef unsigned int uint;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long int64;
typedef unsigned long long uint64;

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

#define group_barrier() __syncthreads()

#define mul_hi(a, b) __umulhi(a, b)
#define float_as_int(value) __float_as_int(value)
#define int_as_float(value) __int_as_float(value)
#define round_to_int(value) __float2int_rn(value)

// These return the old value.
#define device_fence() __threadfence()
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

#include "device/dialect/vectors.inc"
