#pragma once

#include "device/cpu/instruction_set.h"

// Include this before hwy/foreach_target.h, which then compiles a *_cpu.cpp file once for each of our instruction sets.
// OCTOMD_BEST_TARGET(name) is `name` in the HWY_NAMESPACE that suits the processor. Highway's own dispatch is in a
// shared C++ library, which the program cannot link.
#define HWY_DISABLE_PCLMUL_AES

// A build that defines HWY_COMPILE_ONLY_STATIC has only the set of its -march, and compiles three times as fast.
#if defined(__x86_64__) && !defined(HWY_COMPILE_ONLY_STATIC)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4))
#define OCTOMD_BEST_TARGET(...)                                                                    \
  (::octomd::cpu::instruction_set() == ::octomd::cpu::InstructionSet::avx512 ? N_AVX3::__VA_ARGS__ \
   : ::octomd::cpu::instruction_set() == ::octomd::cpu::InstructionSet::avx2 ? N_AVX2::__VA_ARGS__ \
                                                                             : N_SSE4::__VA_ARGS__)
#else
#undef HWY_COMPILE_ONLY_STATIC
#define HWY_COMPILE_ONLY_STATIC
#define OCTOMD_BEST_TARGET(...) HWY_NAMESPACE::__VA_ARGS__
#endif
