#include "forces/nonbonded/far_forces.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "base/least_squares.h"
#include "base/text.h"

namespace octomd {
namespace {

constexpr int far_coulomb_terms = 5, far_lj_terms = 4;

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

/// The coefficients of u to u^terms. Each is rounded in turn, and the later ones make up for that.
std::vector<double> fit_far_force(double cutoff, int terms, std::vector<double> wanted) {
  std::vector<std::vector<double>> columns;
  for (int power = 1; power <= terms; ++power) {
    const auto term = [&](double r) {
      return std::pow(std::max(rounded_to_half(cutoff * cutoff) - r * r, 0.0), power);
    };
    columns.push_back(far_samples(cutoff, term));
  }
  columns.push_back(std::move(wanted));
  std::vector<double> coefficients;
  for (; columns.size() > 1; columns.erase(columns.begin())) {
    coefficients.push_back(rounded_to_half(least_squares(columns).front()));
    for (std::size_t k = 0; k < columns.back().size(); ++k) columns.back()[k] -= coefficients.back() * columns[0][k];
  }
  return coefficients;
}

}  // namespace

void set_far_options(KernelOptions& options, const exact::PairPotential& potential, double cutoff) {
  std::vector<double> coulomb(far_coulomb_terms), lj(far_lj_terms);
  double repulsion = 0;
  if (cutoff > 0) {
    const auto coulomb_force = [&](double r) { return exact::cut_coulomb(&potential, r * r, 1 / r, 1).force; };
    coulomb = fit_far_force(cutoff, far_coulomb_terms, far_samples(cutoff, coulomb_force));
    const auto lj_force = [&](double c6, double c12) {
      return far_samples(cutoff,
                         [&](double r) { return exact::cut_lennard_jones(&potential, r * r, 1 / r, c6, c12).force; });
    };
    lj = fit_far_force(cutoff, far_lj_terms, lj_force(1, 0));
    // This share keeps the repulsion's virial.
    const auto virial = [&](const std::vector<double>& samples) {
      const std::vector<double> squares = far_samples(cutoff, [](double) { return 1.0; });
      return std::inner_product(samples.begin(), samples.end(), squares.begin(), 0.0);
    };
    repulsion = -virial(lj_force(0, 1)) / virial(lj_force(1, 0));
  }
  for (int n = 0; n < far_coulomb_terms; ++n) options.set(text("OPT_FAR_COULOMB_{}", n + 1), coulomb[n]);
  for (int n = 0; n < far_lj_terms; ++n) options.set(text("OPT_FAR_LJ_{}", n + 1), lj[n]);
  options.set("OPT_FAR_CUTOFF2", rounded_to_half(cutoff * cutoff)).set("OPT_FAR_REPULSION", repulsion);
}

}  // namespace octomd
