#pragma once

#include <array>

#include "model/run_params.h"
#include "physics/splitting.h"

namespace octomd {

/// The choices that decide the cost and the error of an Ewald sum.
struct MeshSettings {
  Splitting splitting;
  std::array<int, 3> grid{};
  int order = 4;
  double taper = 0;  ///< As in Window.
};

/// The input's own Gaussian, grid and order.
inline MeshSettings input_mesh(const RunParams& params) {
  return {gaussian_splitting(params.nonbonded.coulomb_cutoff, params.pme.tolerance), params.pme.grid, params.pme.order};
}

/// Between walls, the mesh is periodic in a cell whose third vector is this many times the box's.
inline double z_stretch(const RunParams& params) { return params.periodic_z ? 1 : params.walls.ewald_z_factor; }

}  // namespace octomd
