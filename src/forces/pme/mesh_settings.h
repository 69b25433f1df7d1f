#pragma once

#include <array>
#include <vector>

#include "base/box.h"
#include "model/run_params.h"
#include "model/system.h"
#include "physics/splitting.h"

namespace octomd {

/// The choices that decide the cost and the error of an Ewald sum.
struct MeshSettings {
  Splitting splitting;
  std::array<int, 3> grid{};
  int order = 4;  ///< Of the B-splines.
};

/// The input's own Gaussian, grid and order.
MeshSettings input_mesh(const RunParams& params);

/// The root mean square over the atoms of the error in the Coulomb force, in kJ/mol/nm.
double estimated_force_error(const System& system, const RunParams& params, const MeshSettings& settings,
                             const Box& box);

/// Cheaper settings whose estimated error is no larger than that of input_mesh(), the likely fastest first.
/// If there are none, it holds input_mesh() alone. All keep the input's cut-off.
std::vector<MeshSettings> equally_accurate_meshes(const System& system, const RunParams& params, const Box& box);

}  // namespace octomd
