#include "forces/pme/mesh_spec.h"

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

std::vector<double> MeshSpec::deconvolution(int axis) const {
  const int count = grid[axis];
  std::vector<double> factors(count, 1);
  for (int index = 1; index < count; ++index) {
    const bool is_highest = 2 * index == count;
    // A spline of odd order cannot interpolate the highest frequency, which takes its neighbour's factor.
    const double frequency = 1.0 * signed_frequency(is_highest && order % 2 == 1 ? index - 1 : index, count) / count;
    const double response = std::pow(std::sin(std::numbers::pi * frequency) / (std::numbers::pi * frequency), order);
    // The sign of the highest frequency is open, so in a skewed box it has no one wave number: a coarse grid drops it.
    factors[index] =
        is_highest && least_squares ? 0 : spline_gain(frequency, order, least_squares) / (response * response);
  }
  return factors;
}

double MeshSpec::spline_factorial() const { return std::tgamma(order); }

double MeshSpec::peak_spline_weight() const {
  std::array<double, exact::max_spline_order> weights{};
  std::array<double, exact::max_spline_order> slopes{};
  exact::b_spline(order, order % 2 == 0 ? 0 : 0.5, weights.data(), slopes.data());
  return weights[(order - 1) / 2];
}

}  // namespace octomd
