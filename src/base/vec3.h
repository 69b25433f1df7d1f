#pragma once

#include <cmath>

namespace octomd {

template <typename T>
struct Vector3 {
  T x{}, y{}, z{};

  T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  friend Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend Vector3 operator*(T s, Vector3 a) { return a * s; }
  friend Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  friend Vector3& operator+=(Vector3& a, Vector3 b) { return a = a + b; }
  friend Vector3& operator-=(Vector3& a, Vector3 b) { return a = a - b; }
  friend Vector3& operator*=(Vector3& a, T s) { return a = a * s; }
  friend bool operator==(const Vector3&, const Vector3&) = default;

  friend T dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend T length(Vector3 a) { return std::sqrt(dot(a, a)); }
};

using Vec3 = Vector3<double>;
/// Per-atom data, which is single precision on the device and in files.
using Vec3f = Vector3<float>;

inline Vec3 widen(Vec3f a) { return {a.x, a.y, a.z}; }
inline Vec3f narrow(Vec3 a) { return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)}; }

}  // namespace octomd
