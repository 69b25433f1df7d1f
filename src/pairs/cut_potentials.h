#pragma once

#include "model/run_params.h"
#include "physics/splitting.h"

namespace octomd {

/// A potential and minus its derivative.
struct PotentialValue {
  double energy = 0;
  double force = 0;
};

/// The potentials that the pair kernel computes within their cut-offs, for unit c6, c12 and charges. Each is shifted to
/// be zero at its cut-off even without a modifier, since a constant changes no force.
class CutPotentials {
 public:
  /// The splitting is used only with CoulombKind::ewald.
  CutPotentials(const RunParams& params, Splitting splitting);

  /// -1/r^6, less the mesh's part with LJ-PME.
  PotentialValue dispersion(double r) const;
  PotentialValue repulsion(double r) const;
  /// In kJ/mol.
  double coulomb(double r) const;

  double lj_cutoff() const { return params_.lj_cutoff; }
  double coulomb_cutoff() const { return is_ewald() ? splitting_.cutoff : params_.coulomb_cutoff; }

 private:
  bool is_ewald() const { return params_.coulomb == CoulombKind::ewald; }
  PotentialValue inverse_power(int power, double r) const;

  NonbondedParams params_;
  Splitting splitting_;
  double lj_beta_ = 0;
};

}  // namespace octomd
