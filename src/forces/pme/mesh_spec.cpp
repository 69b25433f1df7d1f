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

namespace {

std::array<double, exact::max_spline_order> spline_weights(int order, double fraction) {
  std::array<double, exact::max_spline_order> weights{};
  std::array<double, exact::max_spline_order> slopes{};
  exact::b_spline(order, fraction, weights.data(), slopes.data());
  return weights;
}

}  // namespace

std::vector<double> MeshSpec::deconvolution(int axis) const {
  const int count = grid[axis];
  const auto weights = spline_weights(order, 0);
  const auto power = [&](int frequency) {
    // The weights at whole numbers are symmetric about order/2 - 1, so their transform is real.
    double sum = 0;
    for (int i = 0; i < order; ++i) {
      sum += weights[i] * std::cos(std::numbers::pi * frequency * (2 * i + 2 - order) / count);
    }
    return std::pow(sum / spline_factorial(), 2);
  };
  std::vector<double> factors(count);
  for (int frequency = 0; frequency < count; ++frequency) {
    // A spline of odd order has no power at the highest frequency, which takes its neighbour's factor.
    const bool is_blind = order % 2 == 1 && 2 * frequency == count;
    factors[frequency] = 1 / power(is_blind ? frequency - 1 : frequency);
  }
  return factors;
}

double MeshSpec::spline_factorial() const { return std::tgamma(order); }

double MeshSpec::peak_spline_weight() const { return spline_weights(order, order % 2 == 0 ? 0 : 0.5)[(order - 1) / 2]; }

}  // namespace octomd
