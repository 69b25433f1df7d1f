// The float3 arithmetic that OpenCL C has built in, for the dialects that are C++.
#pragma once

// HIP's vectors come with these.
#ifndef __HIP__
INLINE float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
INLINE float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE float3 operator-(float3 a) { return make_float3(-a.x, -a.y, -a.z); }
INLINE float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
INLINE float3 operator*(float s, float3 a) { return a * s; }
INLINE float3 operator/(float3 a, float s) { return a * (1.0f / s); }
INLINE void operator+=(float3& a, float3 b) { a = a + b; }
INLINE void operator-=(float3& a, float3 b) { a = a - b; }
INLINE void operator*=(float3& a, float s) { a = a * s; }
#endif

INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 cross(float3 a, float3 b) {
  return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
INLINE float length(float3 a) { return sqrt(dot(a, a)); }
