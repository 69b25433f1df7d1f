#pragma once

#include <array>
#include <cmath>

#include "base/vec3.h"

namespace octomd {

/// A 3x3 tensor, indexed [row][column].
using Matrix3 = std::array<Vec3, 3>;

/// The periodic cell in nm: a row for each box vector, with nothing above the diagonal.
using Box = Matrix3;

inline double volume(const Box& box) { return box[0].x * box[1].y * box[2].z; }
inline double trace(const Matrix3& m) { return m[0].x + m[1].y + m[2].z; }

/// The image of `d` in the brick around the origin. It is the shortest image if any is shorter than half of
/// the smallest diagonal element.
inline Vec3 nearest_image(const Box& box, Vec3 d) {
  for (int axis = 2; axis >= 0; --axis) d -= box[axis] * std::rint(d[axis] / box[axis][axis]);
  return d;
}

}  // namespace octomd
