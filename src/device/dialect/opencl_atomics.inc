// Atomics on OpenCL.
#pragma once

// These return the old value.
#define atomic_add_int(pointer, value) atomic_add(pointer, value)
#define atomic_add_local_int(pointer, value) atomic_add(pointer, value)
#define atomic_min_int(pointer, value) atomic_min(pointer, value)
#define atomic_max_int(pointer, value) atomic_max(pointer, value)
#define atomic_min_local_int(pointer, value) atomic_min(pointer, value)
#define atomic_max_local_int(pointer, value) atomic_max(pointer, value)
#define atomic_or_int(pointer, value) atomic_or(pointer, value)
#define atomic_or_local_int(pointer, value) atomic_or(pointer, value)
#define atomic_compare_exchange_int(pointer, expected, value) atomic_cmpxchg(pointer, expected, value)

// Adds by compare-exchange. It compares bits, so it ends on a NaN too. Its first guess is a plain read, which does no
// harm but which a race detector reports.
#define ADD_BY_EXCHANGE(space, Bits, exchange, to_bits, to_number, pointer, value) \
  volatile space Bits* word = (volatile space Bits*)(pointer);                     \
  Bits seen = WITHOUT_PEEKING ? 0 : *word;                                         \
  Bits expected;                                                                   \
  do {                                                                             \
    expected = seen;                                                               \
    seen = exchange(word, expected, to_bits(to_number(expected) + (value)));       \
  } while (seen != expected)

#ifndef WITHOUT_PEEKING
#define WITHOUT_PEEKING 0
#endif

#define PTX_ATOMICS (NVIDIA_ARCHITECTURE && !WITHOUT_FLOAT_ATOMICS)
#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
#define INSTINCT_ATOMICS !WITHOUT_FLOAT_ATOMICS
#elif defined(__GFX11__) || defined(__GFX12__)
// Compilers before ROCm 6 offer the instruction only for Instinct cards.
#define RADEON_ATOMICS (__has_builtin(__builtin_amdgcn_global_atomic_fadd_f32) && !WITHOUT_FLOAT_ATOMICS)
#endif
#define KHRONOS_ATOMICS (__OPENCL_C_VERSION__ >= 200 && !WITHOUT_FLOAT_ATOMICS)

INLINE void atomic_add_float(__global float* pointer, float value) {
#if PTX_ATOMICS
  __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"(pointer), "f"(value));
#elif INSTINCT_ATOMICS || RADEON_ATOMICS
  __builtin_amdgcn_global_atomic_fadd_f32(pointer, value);
#elif KHRONOS_ATOMICS && defined(__opencl_c_ext_fp32_global_atomic_add)
  atomic_fetch_add_explicit((volatile __global atomic_float*)pointer, value, memory_order_relaxed, memory_scope_device);
#else
  ADD_BY_EXCHANGE(__global, int, atomic_cmpxchg, as_int, as_float, pointer, value);
#endif
}

// NVIDIA's GPUs have no such instruction.
INLINE void atomic_add_local_float(__local float* pointer, float value) {
#if defined(__AMDGCN__) && !WITHOUT_FLOAT_ATOMICS
  __builtin_amdgcn_ds_faddf(pointer, value, 0, 0, false);
#elif KHRONOS_ATOMICS && defined(__opencl_c_ext_fp32_local_atomic_add)
  atomic_fetch_add_explicit((volatile __local atomic_float*)pointer, value, memory_order_relaxed,
                            memory_scope_work_group);
#else
  ADD_BY_EXCHANGE(__local, int, atomic_cmpxchg, as_int, as_float, pointer, value);
#endif
}

#if NARROW_ATOMICS
#define atomic_exchange_int(pointer, value) atomic_xchg(pointer, value)
#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
// In the C++ of Intel's CPU runtime, these constants are integers.
#define device_fence() \
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, (memory_order)memory_order_acq_rel, (memory_scope)memory_scope_device)
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
#include "device/dialect/narrow_atomics.inc"
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

INLINE void atomic_add_int64(__global uint64* pointer, uint64 value) { atom_add(pointer, value); }

INLINE void atomic_add_double(__global double* pointer, double value) {
#if PTX_ATOMICS
  __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"(pointer), "d"(value));
#elif INSTINCT_ATOMICS
  __builtin_amdgcn_global_atomic_fadd_f64(pointer, value);
#else
  ADD_BY_EXCHANGE(__global, ulong, atom_cmpxchg, double_as_bits, bits_as_double, pointer, value);
#endif
}
#endif

#if PTX_ATOMICS && NVIDIA_ARCHITECTURE >= 90
#define VECTOR_ATOMICS 1

INLINE void atomic_add_float4(__global float4* pointer, float4 value) {
  __asm__ volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(pointer), "f"(value.x), "f"(value.y),
                   "f"(value.z), "f"(value.w));
}

INLINE void atomic_add_float3(__global float4* pointer, float3 value) {
  atomic_add_float4(pointer, (float4)(value, 0.0f));
}

#else

// Adds to x, y and z.
INLINE void atomic_add_float3(__global float4* pointer, float3 value) {
  atomic_add_float((__global float*)pointer, value.x);
  atomic_add_float((__global float*)pointer + 1, value.y);
  atomic_add_float((__global float*)pointer + 2, value.z);
}

INLINE void atomic_add_float4(__global float4* pointer, float4 value) {
  atomic_add_float3(pointer, value.xyz);
  atomic_add_float((__global float*)pointer + 3, value.w);
}

#endif
