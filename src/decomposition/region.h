#pragma once

#include <algorithm>
#include <cmath>

#include "base/box.h"

namespace octomd {

/// The coordinates of `r` along the box vectors.
inline Vec3 fractions_of(const Box& box, Vec3 r) {
  const double w = r.z / box[2].z;
  const double v = (r.y - w * box[2].y) / box[1].y;
  return {(r.x - v * box[1].x - w * box[2].x) / box[0].x, v, w};
}

/// For each box vector, the distance between the two faces that it joins.
inline Vec3 thicknesses_of(const Box& box) {
  Vec3 thicknesses;
  for (int axis = 0; axis < 3; ++axis) {
    thicknesses[axis] = volume(box) / length(cross(box[(axis + 1) % 3], box[(axis + 2) % 3]));
  }
  return thicknesses;
}

/// The image of a difference of fractions that is nearest to zero.
inline Vec3 nearest_fractions(Vec3 d) { return {d.x - std::rint(d.x), d.y - std::rint(d.y), d.z - std::rint(d.z)}; }

/// A block of the periodic cell, in fractions of the box vectors. A half width of 1/2 or more is the whole axis.
struct Region {
  /// The half widths of a region that holds nothing, and is far from all.
  static constexpr double nowhere = -1e9;

  Vec3 centre;
  Vec3 half_widths{nowhere, nowhere, nowhere};

  bool is_empty() const { return half_widths.x < 0; }

  /// Along each box vector, in fractions of it.
  Vec3 gaps_to(const Region& other) const {
    Vec3 gaps = nearest_fractions(other.centre - centre);
    for (int axis = 0; axis < 3; ++axis) {
      gaps[axis] = std::max(std::abs(gaps[axis]) - half_widths[axis] - other.half_widths[axis], 0.0);
    }
    return gaps;
  }
};

}  // namespace octomd
