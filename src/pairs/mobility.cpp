#include "pairs/mobility.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

namespace octomd {
namespace {

using Kind = InteractionKind;

/// Makes `light` turn about `heavy` if that holds it back more than its present partner does.
void tether(const MoleculeType& molecule, int light, int heavy, double distance, std::vector<Mobility>& atoms) {
  const double mass = molecule.atoms[light].a.mass;
  const double partner_mass = molecule.atoms[heavy].a.mass;
  const double total = mass + partner_mass;
  if (partner_mass < 2 * mass || 1 / total > atoms[light].inverse_mass) return;
  atoms[light] = {1 / total, distance * partner_mass / total, total / (mass * partner_mass * distance * distance)};
}

/// Gives each site its mobility from `atoms`, in which the sites that it is built on may not be final yet.
void place_sites(const System& system, const MoleculeType& molecule, std::vector<Mobility>& atoms) {
  // As a free particle that sets off as fast.
  const auto inverse_mass = [&](int atom) {
    return atoms[atom].inverse_mass + atoms[atom].arm * atoms[atom].arm * atoms[atom].inverse_inertia;
  };
  std::vector<Mobility> sites(atoms.size());
  for (const Interaction& site : molecule.interactions) {
    if (site.kind < Kind::site_1) continue;
    const auto& p = system.interaction_params[site.params].a;
    const auto weighted = [&](int k, double weight) { return weight * weight * inverse_mass(site.atoms[k]); };
    Mobility& result = sites[site.atoms[0]];
    if (site.kind == Kind::site_2) {
      result.inverse_mass = weighted(1, 1 - p[0]) + weighted(2, p[0]);
    } else if (site.kind == Kind::site_3) {
      result.inverse_mass = weighted(1, 1 - p[0] - p[1]) + weighted(2, p[0]) + weighted(3, p[1]);
    } else if (site.kind == Kind::site_n) {
      result.inverse_mass += weighted(1, p[1]);
    } else {
      // The weights depend on the geometry, so the fastest constructing atom stands in.
      const std::span constructing(site.atoms.begin() + 1, std::ranges::find(site.atoms, -1));
      result = atoms[std::ranges::max(constructing, {}, inverse_mass)];
    }
  }
  for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
    if (molecule.atoms[atom].is_virtual_site) atoms[atom] = sites[atom];
  }
}

/// A symmetric distribution in bins around zero, out to seven standard deviations.
constexpr int bins_per_deviation = 5;
constexpr int half_bins = 7 * bins_per_deviation;
using Distribution = std::array<double, 2 * half_bins + 1>;

/// `beyond` gives the chance of a value above its positive argument, in bin widths.
template <typename Beyond>
Distribution in_bins(Beyond beyond) {
  Distribution bins{};
  double inner = beyond(0.5);
  bins[half_bins] = 1 - 2 * inner;
  for (int k = 1; k <= half_bins; ++k) {
    const double outer = beyond(k + 0.5);
    bins[half_bins + k] = bins[half_bins - k] = inner - outer;
    inner = outer;
  }
  return bins;
}

Distribution convolve(const Distribution& a, const Distribution& b) {
  Distribution sum{};
  for (int k = 0; k <= half_bins; ++k) {
    for (int i = k; i <= 2 * half_bins; ++i) sum[half_bins + k] += a[i] * b[2 * half_bins + k - i];
    sum[half_bins - k] = sum[half_bins + k];
  }
  return sum;
}

/// The arm's angular velocity is a two-dimensional Gaussian, so its angle follows a Rayleigh distribution. The chord
/// that it sweeps points anywhere, so its projection on a line is uniform between plus and minus its length.
Distribution turning(const Mobility& atom, double spread, double bin_width) {
  constexpr int angle_count = 28;
  constexpr double angle_step = 0.25;
  const double deviation = std::sqrt(spread * atom.inverse_inertia);
  std::array<double, angle_count> chords{}, weights{};
  for (int k = 0; k < angle_count; ++k) {
    const double low = k * angle_step, high = low + angle_step;
    chords[k] = 2 * atom.arm * std::abs(std::sin(deviation * (low + high) / 4)) / bin_width;
    weights[k] = std::exp(-low * low / 2) - std::exp(-high * high / 2);
  }
  return in_bins([&](double x) {
    double chance = 0;
    for (int k = 0; k < angle_count; ++k) chance += chords[k] > x ? weights[k] * (1 - x / chords[k]) / 2 : 0;
    return chance;
  });
}

/// An upper bound on the variance along a line that turning adds.
double turning_variance(const Mobility& atom, double spread) {
  return atom.arm * atom.arm * std::min(spread * atom.inverse_inertia, 1.0);
}

}  // namespace

std::vector<Mobility> mobilities(const System& system, const MoleculeType& molecule) {
  std::vector<Mobility> atoms;
  atoms.reserve(molecule.atoms.size());
  for (const Atom& atom : molecule.atoms) {
    const double mass = atom.b.mass > 0 ? std::min(atom.a.mass, atom.b.mass) : atom.a.mass;
    atoms.push_back({.inverse_mass = atom.is_virtual_site ? 0 : 1 / mass});
  }
  for (const Interaction& link : molecule.interactions) {
    if (link.kind < Kind::constraint || link.kind > Kind::settle) continue;
    const double distance = system.interaction_params[link.params].a[0];
    tether(molecule, link.atoms[0], link.atoms[1], distance, atoms);
    tether(molecule, link.atoms[1], link.atoms[0], distance, atoms);
    if (link.kind == Kind::settle) tether(molecule, link.atoms[2], link.atoms[0], distance, atoms);
  }
  constexpr int deepest_site_on_site = 3;
  for (int pass = 0; pass < deepest_site_on_site; ++pass) place_sites(system, molecule, atoms);
  return atoms;
}

Approach::Approach(const Mobility& first, const Mobility& second, double spread) {
  const double flight_variance = spread * (first.inverse_mass + second.inverse_mass);
  const double variance = flight_variance + turning_variance(first, spread) + turning_variance(second, spread);
  if (flight_variance <= 0) return;
  bin_width_ = std::sqrt(variance) / bins_per_deviation;

  const double scale = bin_width_ / std::sqrt(flight_variance) / std::numbers::sqrt2;
  Distribution bins = in_bins([&](double x) { return std::erfc(x * scale) / 2; });
  for (const Mobility& atom : {first, second}) {
    if (atom.arm > 0) bins = convolve(bins, turning(atom, spread, bin_width_));
  }
  log_chances_.resize(half_bins);
  double chance = 1e-300;
  for (int k = half_bins - 1; k >= 0; --k) {
    chance += bins[half_bins + k + 1];
    log_chances_[k] = std::log(chance);
  }
}

double Approach::chance_beyond(double distance) const {
  if (log_chances_.empty() || distance >= reach()) return 0;
  const double place = distance / bin_width_ - 0.5;
  const int below = std::clamp(static_cast<int>(place), 0, half_bins - 2);
  return std::exp(std::lerp(log_chances_[below], log_chances_[below + 1], place - below));
}

}  // namespace octomd
