#include "forces/nonbonded/far_forces.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "base/least_squares.h"
#include "base/text.h"

namespace octomd {
namespace {

double rounded_to_half(double value) {
  constexpr int fraction_bits = 10, least_exponent = -14;
  const int exponent = std::max(std::ilogb(value), least_exponent) - fraction_bits;
  return std::ldexp(std::rint(std::ldexp(value, -exponent)), exponent);
}

/// A function of r over the far shell, weighted so that a fit to F/r minimises the squared error of the forces.
std::vector<double> far_samples(double cutoff, const std::function<double(double)>& function) {
  constexpr int count = 100;
  std::vector<double> samples;
  for (int k = 0; k < count; ++k) {
    const double r = cutoff * (1 - (1 - nearest_far_share) * (k + 0.5) / count);
    samples.push_back(function(r) * r * r);
  }
  return samples;
}

/// Each coefficient is rounded in turn, and the later ones make up for that.
void fit_far_force(double cutoff, std::vector<double> wanted, std::span<double> coefficients) {
  std::vector<std::vector<double>> columns;
  for (int power = 1; power <= std::ssize(coefficients); ++power) {
    const auto term = [&](double r) {
      return std::pow(std::max(rounded_to_half(cutoff * cutoff) - r * r, 0.0), power);
    };
    columns.push_back(far_samples(cutoff, term));
  }
  columns.push_back(std::move(wanted));
  for (double& coefficient : coefficients) {
    coefficient = rounded_to_half(least_squares(columns).front());
    for (std::size_t k = 0; k < columns.back().size(); ++k) columns.back()[k] -= coefficient * columns[0][k];
    columns.erase(columns.begin());
  }
}

}  // namespace

FarForces fit_far_forces(const exact::PairPotential& potential, double cutoff) {
  FarForces far{.cutoff2 = rounded_to_half(cutoff * cutoff)};
  const auto coulomb_force = [&](double r) { return exact::cut_coulomb(&potential, r * r, 1 / r, 1).force; };
  fit_far_force(cutoff, far_samples(cutoff, coulomb_force), far.coulomb);
  const auto lj_force = [&](double c6, double c12) {
    return far_samples(cutoff,
                       [&](double r) { return exact::cut_lennard_jones(&potential, r * r, 1 / r, c6, c12).force; });
  };
  fit_far_force(cutoff, lj_force(1, 0), far.lj);
  // This share keeps the repulsion's virial.
  const auto virial = [&](const std::vector<double>& samples) {
    const std::vector<double> squares = far_samples(cutoff, [](double) { return 1.0; });
    return std::inner_product(samples.begin(), samples.end(), squares.begin(), 0.0);
  };
  far.repulsion = -virial(lj_force(0, 1)) / virial(lj_force(1, 0));
  return far;
}

void set_far_options(KernelOptions& options, const FarForces& far) {
  for (std::size_t n = 0; n < far.coulomb.size(); ++n) options.set(text("OPT_FAR_COULOMB_{}", n + 1), far.coulomb[n]);
  for (std::size_t n = 0; n < far.lj.size(); ++n) options.set(text("OPT_FAR_LJ_{}", n + 1), far.lj[n]);
  options.set("OPT_FAR_CUTOFF2", far.cutoff2).set("OPT_FAR_REPULSION", far.repulsion).set("OPT_HALVES", true);
}

}  // namespace octomd
