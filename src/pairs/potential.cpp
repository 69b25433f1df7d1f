#include "pairs/potential.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "pairs/ewald_fit.h"

namespace octomd {
namespace {

using exact::PairPotential;

void set_ewald(PairPotential& p, const NonbondedParams& params, const Splitting& splitting) {
  if (splitting.is_gaussian()) {
    const MonicRatio ratio = fit_gaussian_force(splitting.beta, splitting.cutoff);
    p.gaussian = 1;
    p.beta = splitting.beta;
    p.terms = static_cast<int>(ratio.numerator.size());
    std::copy(ratio.numerator.begin(), ratio.numerator.end(), p.polynomial);
    std::copy(ratio.denominator.begin(), ratio.denominator.end(), p.denominator);
    if (params.coulomb_shifted) p.coulomb_shift = smooth_potential(splitting, splitting.cutoff) - 1 / splitting.cutoff;
    return;
  }
  p.terms = static_cast<int>(splitting.polynomial.size());
  for (int n = 0; n < p.terms; ++n) {
    p.polynomial[n] = -splitting.polynomial[n] / (2 * n + 1) / std::pow(splitting.cutoff, 2 * n + 1);
  }
}

/// A plain cut-off is a reaction field with no contrast, whose shift is optional.
void set_reaction_field(PairPotential& p, const NonbondedParams& params) {
  const double cutoff = params.coulomb_cutoff;
  const bool has_field = params.coulomb == CoulombKind::reaction_field;
  const double inside = params.epsilon_r;
  const double outside = params.epsilon_rf;
  const double contrast = !has_field ? 0 : outside == 0 ? 0.5 : (outside - inside) / (2 * outside + inside);
  p.terms = 2;
  p.polynomial[0] = has_field || params.coulomb_shifted ? -(1 + contrast) / cutoff : 0;
  p.polynomial[1] = contrast / std::pow(cutoff, 3);
}

/// The switch that brings the force of 1/r^power, and its slope, to zero at the cut-off.
exact::ForceSwitch force_switch(int power, double start, double cutoff) {
  const double width = cutoff - start;
  const double scale = std::pow(cutoff, -(power + 2)) / (width * width);
  return {-((power + 4) * cutoff - (power + 1) * start) * scale,
          ((power + 3) * cutoff - (power + 1) * start) * scale / width};
}

void set_lennard_jones(PairPotential& p, const NonbondedParams& params) {
  const double cutoff = params.lj_cutoff;
  const double width = cutoff - params.lj_switch;
  if (params.lj_modifier == LjModifier::potential_shift || params.lj_modifier == LjModifier::force_switch) {
    p.dispersion_shift = -std::pow(cutoff, -6);
    p.repulsion_shift = -std::pow(cutoff, -12);
  }
  if (params.lj_modifier == LjModifier::force_switch) {
    p.lj_switch = exact::lj_force_switch;
    p.switch_radius = params.lj_switch;
    p.dispersion_switch = force_switch(6, params.lj_switch, cutoff);
    p.repulsion_switch = force_switch(12, params.lj_switch, cutoff);
    p.dispersion_shift += 6 * exact::switch_energy(p.dispersion_switch, width) * std::pow(width, 3);
    p.repulsion_shift += 12 * exact::switch_energy(p.repulsion_switch, width) * std::pow(width, 3);
  } else if (params.lj_modifier == LjModifier::potential_switch) {
    p.lj_switch = exact::lj_potential_switch;
    p.switch_radius = params.lj_switch;
    p.inverse_switch_width = 1 / width;
  }
}

}  // namespace

PairPotential make_pair_potential(const RunParams& params, const Splitting& splitting) {
  const NonbondedParams& nonbonded = params.nonbonded;
  PairPotential p{};
  if (nonbonded.coulomb == CoulombKind::ewald) {
    set_ewald(p, nonbonded, splitting);
  } else {
    set_reaction_field(p, nonbonded);
  }
  set_lennard_jones(p, nonbonded);
  if (nonbonded.lj_pme) {
    p.lj_beta2 = std::pow(dispersion_beta(nonbonded.lj_cutoff, params.pme.lj_tolerance), 2);
    if (nonbonded.lj_modifier == LjModifier::potential_shift) {
      p.lj_mesh_shift = -exact::lj_mesh_correction(&p, nonbonded.lj_cutoff * nonbonded.lj_cutoff, 0).energy;
    }
  }
  return p;
}

void set_potential_options(KernelOptions& options, const PairPotential& p) {
  for (int n = 0; n < exact::pair_max_terms; ++n) {
    options.set(text("OPT_POLYNOMIAL_{}", n), p.polynomial[n]).set(text("OPT_DENOMINATOR_{}", n), p.denominator[n]);
  }
  options.set("OPT_GAUSSIAN", p.gaussian)
      .set("OPT_TERMS", p.terms)
      .set("OPT_BETA", p.beta)
      .set("OPT_COULOMB_SHIFT", p.coulomb_shift)
      .set("OPT_LJ_SWITCH", p.lj_switch)
      .set("OPT_SWITCH_RADIUS", p.switch_radius)
      .set("OPT_INVERSE_SWITCH_WIDTH", p.inverse_switch_width)
      .set("OPT_DISPERSION_A", p.dispersion_switch.a)
      .set("OPT_DISPERSION_B", p.dispersion_switch.b)
      .set("OPT_REPULSION_A", p.repulsion_switch.a)
      .set("OPT_REPULSION_B", p.repulsion_switch.b)
      .set("OPT_DISPERSION_SHIFT", p.dispersion_shift)
      .set("OPT_REPULSION_SHIFT", p.repulsion_shift)
      .set("OPT_LJ_BETA2", p.lj_beta2)
      .set("OPT_LJ_MESH_SHIFT", p.lj_mesh_shift);
}

double coulomb_cutoff(const NonbondedParams& params, const Splitting& splitting) {
  return params.coulomb == CoulombKind::ewald ? splitting.cutoff : params.coulomb_cutoff;
}

double exclusion_cutoff(const NonbondedParams& params, const Splitting& splitting) {
  const double coulomb = coulomb_cutoff(params, splitting);
  // A shortened Coulomb cut-off does not hold for excluded pairs.
  const double reach = params.coulomb == CoulombKind::ewald ? std::max(coulomb, params.lj_cutoff) : coulomb;
  return params.lj_pme ? std::min(reach, params.lj_cutoff) : reach;
}

double coulomb_constant(const NonbondedParams& params) {
  return params.epsilon_r == 0 ? 0 : units::coulomb / params.epsilon_r;
}

}  // namespace octomd
