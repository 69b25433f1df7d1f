#pragma once

#include <algorithm>

namespace octomd {

/// How far the cores of the fastest atoms have been seen to reach, as a straight line in the steps that they had.
struct Excursion {
  double core = 0, per_step = 0;

  /// The list radius that they stay within for so many steps, with a margin for yet faster ones.
  double radius_for(int steps) const {
    return steps > 0 && per_step > 0 ? 2 * (core + 1.2 * per_step * steps) + 1e-3 : 0;
  }

  Excursion with(const Excursion& other) const {
    return {std::max(core, other.core), std::max(per_step, other.per_step)};
  }
};

struct Excursions {
  Excursion outer, inner;

  Excursions with(const Excursions& other) const { return {outer.with(other.outer), inner.with(other.inner)}; }
};

}  // namespace octomd
