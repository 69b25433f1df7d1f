#include "forces/pme/mesh_spec.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace octomd {

std::vector<Float4> MeshSpec::modes(int axis) const {
  using std::numbers::pi;
  const int count = grid[axis];
  const auto deconvolution = [&](int index) {
    if (index == 0) return 1.0;
    const bool is_highest = 2 * index == count;
    // The sign of the highest frequency is open, so in a skewed box it has no one wave number: a coarse grid drops it.
    if (is_highest && least_squares) return 0.0;
    // A spline of odd order cannot interpolate the highest frequency, which takes its neighbour's factor.
    const double frequency = 1.0 * (is_highest && order % 2 == 1 ? index - 1 : std::min(index, count - index)) / count;
    return window().gain(frequency, least_squares) / std::pow(window().response(frequency), 2);
  };
  std::vector<Float4> table(count);
  for (int j = 0; j < count; ++j) {
    table[j] = {static_cast<float>(std::cos(2 * pi * j / count)), static_cast<float>(-std::sin(2 * pi * j / count)),
                static_cast<float>(2 * pi * (2 * j < count ? j : j - count)), static_cast<float>(deconvolution(j))};
  }
  return table;
}

}  // namespace octomd
