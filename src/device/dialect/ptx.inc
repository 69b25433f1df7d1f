// What CUDA and NVIDIA's OpenCL share, since both take inline PTX.
#pragma once

// A lane for each line of the cache, which covers 4 kB.
#define fetch_ahead(pointer, count)                      \
  if (LANE_ID * 128 < (count) * (int)sizeof(*(pointer))) \
  asm volatile("prefetch.global.L2 [%0];" ::"l"((GLOBAL const char*)(pointer) + LANE_ID * 128))

#define EXACT_ROOT_OF_ONE 1

// The compiler would clamp in an instruction of its own.
#define clamped_fma ptx_clamped_fma
INLINE float ptx_clamped_fma(float a, float b, float c) {
  float result;
  asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  return result;
}

// This only counts an event for profilers, but NVIDIA's compiler moves no instruction across it.
#define keep_order() asm volatile("pmevent 0;")
