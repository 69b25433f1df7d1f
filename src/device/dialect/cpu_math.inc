// The dialect's types and mathematical functions in C++. Built-ins stand for <cmath>, which is slow to compile.
#pragma once

namespace octomd::cpu::dialect {

#include "device/dialect/vector_types.inc"

#define UNARY_FUNCTION(name)                                    \
  inline float name(float a) { return __builtin_##name##f(a); } \
  inline double name(double a) { return __builtin_##name(a); }
#define BINARY_FUNCTION(name)                                               \
  inline float name(float a, float b) { return __builtin_##name##f(a, b); } \
  inline double name(double a, double b) { return __builtin_##name(a, b); }
UNARY_FUNCTION(fabs)
UNARY_FUNCTION(floor)
UNARY_FUNCTION(ceil)
UNARY_FUNCTION(rint)
UNARY_FUNCTION(round)
UNARY_FUNCTION(trunc)
UNARY_FUNCTION(sqrt)
UNARY_FUNCTION(cbrt)
UNARY_FUNCTION(exp)
UNARY_FUNCTION(exp2)
UNARY_FUNCTION(expm1)
UNARY_FUNCTION(log)
UNARY_FUNCTION(log2)
UNARY_FUNCTION(log1p)
UNARY_FUNCTION(erf)
UNARY_FUNCTION(erfc)
UNARY_FUNCTION(sin)
UNARY_FUNCTION(cos)
UNARY_FUNCTION(tan)
UNARY_FUNCTION(asin)
UNARY_FUNCTION(acos)
UNARY_FUNCTION(atan)
UNARY_FUNCTION(sinh)
UNARY_FUNCTION(cosh)
UNARY_FUNCTION(tanh)
BINARY_FUNCTION(atan2)
BINARY_FUNCTION(copysign)
BINARY_FUNCTION(fmod)
BINARY_FUNCTION(hypot)
BINARY_FUNCTION(pow)

template <typename A, typename B>
constexpr auto min(A a, B b) {
  return b < a ? b : a;
}
template <typename A, typename B>
constexpr auto max(A a, B b) {
  return a < b ? b : a;
}
template <typename T>
constexpr T abs(T a) {
  return a < 0 ? -a : a;
}

// As on a GPU, these prefer a number to a NaN.
template <typename A, typename B>
constexpr auto fmin(A a, B b) {
  return a < b || b != b ? a : b;
}
template <typename A, typename B>
constexpr auto fmax(A a, B b) {
  return a > b || b != b ? a : b;
}

#if defined(__x86_64__)
// Left to itself, GCC turns a comparison with a constant into a branch that cannot be predicted.
inline float fmin(float a, float b) {
  if (b == b) asm("minss %1, %0" : "+x"(a) : "xm"(b));
  return a;
}
inline float fmax(float a, float b) {
  if (b == b) asm("maxss %1, %0" : "+x"(a) : "xm"(b));
  return a;
}
#endif

// Without the instruction, a fused product would be a slow call.
template <typename T>
constexpr T fma(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
inline T rsqrt(T a) {
  return 1 / sqrt(a);
}
template <typename T>
inline bool isfinite(T a) {
  return __builtin_isfinite(a);
}
template <typename T>
inline bool isnan(T a) {
  return __builtin_isnan(a);
}

inline float cospi(float a) { return cos(3.141592653589793 * a); }
inline float sinpi(float a) { return sin(3.141592653589793 * a); }
inline float fast_rsqrt(float a) { return rsqrt(a); }
inline float fast_reciprocal(float a) { return 1 / a; }
inline int popcount(uint bits) { return __builtin_popcount(bits); }
inline uint mul_hi(uint a, uint b) { return (uint64)a * b >> 32; }
inline int float_as_int(float a) { return __builtin_bit_cast(int, a); }
inline float int_as_float(int a) { return __builtin_bit_cast(float, a); }

// It saturates, and turns a NaN into 0, as on a GPU.
inline int round_to_int(float a) {
  if (fabs(a) < 0x1p31f) return (int)rint(a);
  return a > 0 ? __INT_MAX__ : a < 0 ? -__INT_MAX__ - 1 : 0;
}

}  // namespace octomd::cpu::dialect
