#include "forces/pme/mesh_spec.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "physics/host_dialect.h"

namespace octomd {
namespace exact {
#ifndef UNROLL
#define UNROLL
#endif
#include "physics/b_spline.inc"
}  // namespace exact

double spline_gain(double frequency, int order, bool least_squares) {
  // Interpolation must agree with GROMACS to rounding, and its aliases fall off half as fast.
  const int power = least_squares ? 2 * order : order;
  const int reach = least_squares ? 2 : order <= 4 ? 48 : 12;
  double sum = 1;
  for (int shift = 1; shift <= reach; ++shift)
    sum += spline_alias(frequency, shift, power) + spline_alias(frequency, -shift, power);
  return 1 / (sum * sum);
}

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
    return spline_gain(frequency, order, least_squares) /
           std::pow(std::sin(pi * frequency) / (pi * frequency), 2 * order);
  };
  std::vector<Float4> table(count);
  for (int j = 0; j < count; ++j) {
    table[j] = {static_cast<float>(std::cos(2 * pi * j / count)), static_cast<float>(-std::sin(2 * pi * j / count)),
                static_cast<float>(2 * pi * (2 * j < count ? j : j - count)), static_cast<float>(deconvolution(j))};
  }
  return table;
}

float MeshSpec::gradient_scale() const { return static_cast<float>((order - 1) / std::pow(spline_factorial(), 3)); }

double MeshSpec::spline_factorial() const { return std::tgamma(order); }

double MeshSpec::peak_spline_weight() const {
  std::array<double, exact::max_spline_order> weights{};
  std::array<double, exact::max_spline_order> slopes{};
  exact::b_spline(order, order % 2 == 0 ? 0 : 0.5, weights.data(), slopes.data());
  return weights[(order - 1) / 2];
}

}  // namespace octomd
