#pragma once

#include <cmath>

namespace octomd {

/// The points along a box vector: the fewest that keep the spacing and have no prime factor above 7.
inline int pme_grid_points(double length, double spacing) {
  constexpr double fewest = 24, most = 1 << 17;
  for (auto points = static_cast<int>(std::fmin(std::fmax(std::ceil(length / spacing), fewest), most));; ++points) {
    int rest = points;
    for (const int factor : {2, 3, 5, 7}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return points;
  }
}

}  // namespace octomd
