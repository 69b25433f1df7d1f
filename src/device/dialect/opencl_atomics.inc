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

INLINE void atomic_add_int64(__global uint64* pointer, uint64 value) { atom_add(pointer, value); }

// The compare-exchange loops compare bits, so they end on a NaN too.
INLINE void atomic_add_float(__global float* pointer, float value) {
#if NVIDIA_ARCHITECTURE
  __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"(pointer), "f"(value));
#elif __OPENCL_C_VERSION__ >= 200 && defined(__opencl_c_ext_fp32_global_atomic_add)
  atomic_fetch_add_explicit((volatile __global atomic_float*)pointer, value, memory_order_relaxed, memory_scope_device);
#else
  volatile __global int* bits = (volatile __global int*)pointer;
  int seen = *bits;
  int expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(bits, expected, as_int(as_float(expected) + value));
  } while (seen != expected);
#endif
}

INLINE void atomic_add_double(__global double* pointer, double value) {
#if NVIDIA_ARCHITECTURE
  __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"(pointer), "d"(value));
#else
  volatile __global long* bits = (volatile __global long*)pointer;
  long seen = *bits;
  long expected;
  do {
    expected = seen;
    seen = atom_cmpxchg(bits, expected, as_long(as_double(expected) + value));
  } while (seen != expected);
#endif
}

#if NVIDIA_ARCHITECTURE >= 90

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
