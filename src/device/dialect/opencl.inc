// The kernel dialect on OpenCL C 1.2. docs/kernels.md describes it.
#pragma once

typedef long int64;
typedef ulong uint64;

// Intel's compilers would choose a width for each kernel.
#if NATIVE_SUBGROUPS && !NVIDIA_ARCHITECTURE && !defined(__AMDGCN__)
#define REQUIRED_WIDTH __attribute__((intel_reqd_sub_group_size(SUBGROUP_WIDTH)))
#else
#define REQUIRED_WIDTH
#endif

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) REQUIRED_WIDTH void
// Intel's CPU runtime garbles the float3 arguments of a function that it does not inline.
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT __restrict
#define TABLE __constant
#define NO_UNROLL _Pragma("unroll 1")
// Wider sub-groups on a CPU are for tests, whose time is all in the compiler.
#if ON_GPU || SUBGROUP_WIDTH <= 8
#define UNROLL _Pragma("unroll")
#else
#define UNROLL NO_UNROLL
#endif
// A CPU runtime takes minutes to compile unrolled collectives, and atomics, which it repeats for each lane.
#if ON_GPU
#define UNROLL_COLLECTIVE UNROLL
#else
#define UNROLL_COLLECTIVE NO_UNROLL
#endif

#define LOCAL_ARRAY(type, name, count) __local type name[count]
#define LARGE_LOCAL_ARRAY(type, name, count) __local type name[count] __attribute__((aligned(16)))

#define LOCAL_ID ((int)get_local_id(0))
#define GROUP_ID ((int)get_group_id(0))
#define GROUP_COUNT ((int)get_num_groups(0))
#define GLOBAL_ID ((int)get_global_id(0))
#define LANE_ID (LOCAL_ID & (SUBGROUP_WIDTH - 1))
#define SUBGROUP_ID (LOCAL_ID / SUBGROUP_WIDTH)

#define WAIT_FOR_INPUTS
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define float_as_int(value) as_int((float)(value))
#define int_as_float(value) as_float((int)(value))
#define round_to_int(value) convert_int_sat_rte((float)(value))
// The built-in is overloaded, and on PoCL a macro.
INLINE uint unsigned_mul_hi(uint a, uint b) { return mul_hi(a, b); }
#undef mul_hi
#define mul_hi(a, b) unsigned_mul_hi(a, b)
#if ON_GPU
#define fast_rsqrt(value) native_rsqrt(value)
#define fast_reciprocal(value) native_recip(value)
#else
// The native functions of a CPU runtime may have only 12 good bits.
#define fast_rsqrt(value) (1.0f / sqrt(value))
#define EXACT_ROOT_OF_ONE 1
#define fast_reciprocal(value) (1.0f / (value))
#endif

INLINE float2 make_float2(float x, float y) { return (float2)(x, y); }
INLINE float3 make_float3(float x, float y, float z) { return (float3)(x, y, z); }
INLINE float4 make_float4(float x, float y, float z, float w) { return (float4)(x, y, z, w); }
INLINE int2 make_int2(int x, int y) { return (int2)(x, y); }
INLINE int3 make_int3(int x, int y, int z) { return (int3)(x, y, z); }
INLINE int4 make_int4(int x, int y, int z, int w) { return (int4)(x, y, z, w); }
INLINE uint2 make_uint2(uint x, uint y) { return (uint2)(x, y); }
INLINE uint4 make_uint4(uint x, uint y, uint z, uint w) { return (uint4)(x, y, z, w); }

#if NVIDIA_ARCHITECTURE && !WITHOUT_PTX
#define PTX_ARCHITECTURE NVIDIA_ARCHITECTURE
#define asm __asm__
#include "device/dialect/ptx.inc"
#endif

#if NVIDIA_ARCHITECTURE
#define device_fence() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

#if SOFT_DOUBLES
#include "device/dialect/soft_double.inc"
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define double_as_bits(value) as_ulong(value)
#define bits_as_double(bits) as_double(bits)
#endif

#include "device/dialect/opencl_atomics.inc"
#include "device/dialect/opencl_subgroups.inc"
