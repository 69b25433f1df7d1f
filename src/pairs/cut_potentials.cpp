#include "pairs/cut_potentials.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/units.h"

namespace octomd {

CutPotentials::CutPotentials(const RunParams& params, Splitting splitting)
    : params_(params.nonbonded), splitting_(std::move(splitting)) {
  if (params_.lj_pme) lj_beta_ = dispersion_beta(params_.lj_cutoff, params.pme.lj_tolerance);
}

PotentialValue CutPotentials::inverse_power(int power, double r) const {
  const double cutoff = params_.lj_cutoff;
  const double value = std::pow(r, -power), at_cutoff = std::pow(cutoff, -power);
  const double force = power * value / r;
  const double width = cutoff - params_.lj_switch;
  const double t = std::max(r - params_.lj_switch, 0.0) / width;
  if (params_.lj_modifier == LjModifier::potential_switch) {
    const double factor = 1 + t * t * t * (-10 + t * (15 - 6 * t));
    return {value * factor, force * factor + value * 30 * std::pow(t - t * t, 2) / width};
  }
  if (params_.lj_modifier == LjModifier::force_switch) {
    const double last_force = power * at_cutoff / cutoff, last_slope = -(power + 1) * last_force / cutoff * width;
    const double a = last_slope - 3 * last_force, b = 2 * last_force - last_slope;
    const double work = width * (a * (1 - t * t * t) / 3 + b * (1 - t * t * t * t) / 4);
    return {value - at_cutoff + work, force + t * t * (a + b * t)};
  }
  return {value - at_cutoff, force};
}

PotentialValue CutPotentials::repulsion(double r) const { return inverse_power(12, r); }

PotentialValue CutPotentials::dispersion(double r) const {
  if (!params_.lj_pme) {
    const PotentialValue value = inverse_power(6, r);
    return {-value.energy, -value.force};
  }
  const auto screened = [&](double distance) {
    const double x = std::pow(lj_beta_ * distance, 2), bare = -std::exp(-x) * std::pow(distance, -6);
    return PotentialValue{bare * (1 + x + x * x / 2), bare * (6 + x * (6 + x * (3 + x))) / distance};
  };
  return {screened(r).energy - screened(params_.lj_cutoff).energy, screened(r).force};
}

double CutPotentials::coulomb(double r) const {
  if (params_.epsilon_r == 0) return 0;
  const double cutoff = coulomb_cutoff();
  double smooth = 0;
  if (is_ewald()) smooth = smooth_potential(splitting_, cutoff) - smooth_potential(splitting_, r);
  if (params_.coulomb == CoulombKind::reaction_field) {
    const double outside = params_.epsilon_rf, inside = params_.epsilon_r;
    const double strength = outside == 0 ? 0.5 : (outside - inside) / (2 * outside + inside);
    smooth = strength * (r * r - cutoff * cutoff) / std::pow(cutoff, 3);
  }
  return units::coulomb / params_.epsilon_r * (1 / r - 1 / cutoff + smooth);
}

}  // namespace octomd
