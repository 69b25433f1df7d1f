#include "forces/nonbonded/coefficients.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/check.h"
#include "pairs/potential.h"

namespace octomd {
namespace {

/// `lengths` and `potential` are already in `unit`.
PairCoefficients coefficients_in(double unit, Device& device, const System& system, const NonbondedParams& lengths,
                                 const Splitting& splitting, const exact::PairPotential& potential,
                                 const AtomKinds& kinds) {
  PairCoefficients coefficients{.unit = unit};
  set_potential_options(coefficients.options, potential);
  coefficients.options.set("OPT_COULOMB", coulomb_constant(lengths) / (unit * unit))
      .set("OPT_CUTOFF2", std::pow(pair_cutoff(lengths), 2))
      .set("OPT_COULOMB_CUTOFF2", std::pow(coulomb_cutoff(lengths, splitting), 2))
      .set("OPT_LJ_CUTOFF2", std::pow(lengths.lj_cutoff, 2));
  std::vector<Float2> table;
  for (int i = 0; i < kinds.type_count(); ++i) {
    for (int j = 0; j < kinds.type_count(); ++j) {
      const LennardJones lj = kinds.lj(system, i, j);
      table.push_back(
          {static_cast<float>(6 * lj.c6 / std::pow(unit, 7)), static_cast<float>(12 * lj.c12 / std::pow(unit, 13))});
      coefficients.largest_c12 = std::max(coefficients.largest_c12, std::abs(lj.c12));
    }
  }
  coefficients.lj_table = device.upload(table);
  return coefficients;
}

/// At a distance of 1, F/r is 1 less the sum of 2n times coefficient n. With all of them multiples of one small power
/// of two, a float holds each partial sum exactly.
void end_exactly(exact::PairPotential& potential) {
  double size = 1;
  for (int n = 1; n < potential.terms; ++n) size += n * std::abs(potential.polynomial[n]);
  const double quantum = std::ldexp(1, std::ilogb(size) + 1 - std::numeric_limits<float>::digits);
  potential.polynomial[1] = 0.5;
  for (int n = 2; n < potential.terms; ++n) {
    potential.polynomial[n] = std::round(potential.polynomial[n] / quantum) * quantum;
    potential.polynomial[1] -= n * potential.polynomial[n];
  }
}

}  // namespace

PairCoefficients coefficients_in_nm(Device& device, const System& system, const RunParams& params,
                                    const Splitting& splitting, const AtomKinds& kinds) {
  return coefficients_in(1, device, system, params.nonbonded, splitting, make_pair_potential(params, splitting), kinds);
}

std::optional<PairCoefficients> coefficients_for_clamping(Device& device, const System& system, const RunParams& params,
                                                          const Splitting& splitting, const AtomKinds& kinds) {
  constexpr double rounding = 1e-6;
  const NonbondedParams& nonbonded = params.nonbonded;
  if (nonbonded.coulomb != CoulombKind::ewald || splitting.is_gaussian()) return std::nullopt;
  // The shared switch and the LJ mesh's table are made for nm.
  if (nonbonded.lj_modifier == LjModifier::force_switch || nonbonded.lj_pme) return std::nullopt;
  const double unit = splitting.cutoff;
  RunParams scaled{.nonbonded = nonbonded};
  scaled.nonbonded.coulomb_cutoff /= unit;
  scaled.nonbonded.lj_cutoff /= unit;
  scaled.nonbonded.lj_switch /= unit;
  const Splitting scaled_splitting{.cutoff = 1, .polynomial = splitting.polynomial};
  exact::PairPotential potential = make_pair_potential(scaled, scaled_splitting);
  if (std::abs(exact::cut_coulomb(&potential, 1, 1, 1).force) > rounding) return std::nullopt;
  end_exactly(potential);
  return coefficients_in(unit, device, system, scaled.nonbonded, scaled_splitting, potential, kinds);
}

}  // namespace octomd
