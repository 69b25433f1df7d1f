#pragma once

#include <array>
#include <vector>

#include "base/box.h"
#include "forces/pme/mesh_settings.h"
#include "model/system.h"

namespace octomd {

/// Estimates the error of the Coulomb forces without positions, as docs/electrostatics.md derives it. Errors are root
/// mean squares over the atoms in kJ/mol/nm, for charges that are arranged as in a polar liquid.
class ErrorModel {
 public:
  static constexpr int min_terms = 3, max_terms = 7;

  /// `box` is the cell that the mesh is periodic in.
  ErrorModel(const System& system, const RunParams& params, const Box& box);

  double force_error(const MeshSettings& settings) const;

  struct Fit {
    MeshSettings settings;
    double error = 0;
  };
  /// The polynomial splittings with the least error on this mesh, with min_terms to max_terms coefficients.
  std::vector<Fit> best_polynomials(double cutoff, std::array<int, 3> grid, int order) const;

 private:
  Box box_;

  /// These turn squares for unit charges into mean squares over the atoms: for sums over pairs, and for an atom alone.
  double pair_scale_ = 0, self_scale_ = 0;
  /// The spectrum of t^2n, at each of the sampled wave numbers. Those scale with the cut-off, so it suits any.
  std::array<std::vector<double>, max_terms> power_spectra_;
};

}  // namespace octomd
