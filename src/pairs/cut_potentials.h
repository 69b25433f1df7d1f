#pragma once

#include "model/run_params.h"
#include "physics/pair_potential.h"
#include "physics/splitting.h"

namespace octomd {

/// The potentials that the pair kernel computes within their cut-offs, for unit c6, c12 and charges. Each is shifted to
/// be zero at its cut-off even without a modifier, since a constant changes no force.
class CutPotentials {
 public:
  /// The splitting is used only with CoulombKind::ewald.
  CutPotentials(const RunParams& params, const Splitting& splitting);

  /// -1/r^6, less the mesh's part with LJ-PME.
  exact::PairTerm dispersion(double r) const { return shifted_lj(r, 1, 0); }
  exact::PairTerm repulsion(double r) const { return shifted_lj(r, 0, 1); }
  /// In kJ/mol.
  double coulomb(double r) const { return unshifted_coulomb(r) - unshifted_coulomb(coulomb_cutoff_); }

  double lj_cutoff() const { return params_.lj_cutoff; }
  double coulomb_cutoff() const { return coulomb_cutoff_; }

 private:
  exact::PairTerm lj(double r, double c6, double c12) const;
  exact::PairTerm shifted_lj(double r, double c6, double c12) const;
  double unshifted_coulomb(double r) const;

  NonbondedParams params_;
  exact::PairPotential potential_;
  double coulomb_cutoff_;
};

}  // namespace octomd
