// The types that OpenCL C has built in, for the dialects that are plain C++.
#pragma once

typedef unsigned int uint;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long int64;
typedef unsigned long long uint64;

#define VECTOR_TYPES(T)                                           \
  struct alignas(8) T##2 { T x, y; };                             \
  struct T##3 { T x, y, z; };                                     \
  struct alignas(16) T##4 { T x, y, z, w; };                      \
  constexpr T##2 make_##T##2(T x, T y) { return {x, y}; }         \
  constexpr T##3 make_##T##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr T##4 make_##T##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTOR_TYPES(float)
VECTOR_TYPES(int)
VECTOR_TYPES(uint)
