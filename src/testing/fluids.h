#pragma once

#include "formats/tpr.h"

namespace octomd::testing {

struct Fluid {
  Vector3<int> cells{2, 1, 1};
  double spacing = 0.5;
  Vec3 box{3, 3, 3};
  double mass = 40, sigma = 0.34, epsilon = 1;
  double temperature = 0;
  double cutoff = 1, time_step = 0.002;
};

/// Like atoms on a cubic lattice, with thermal velocities, a plain cut-off and no coupling.
TprFile make_fluid(const Fluid& fluid);

/// The atoms of the fluid as one molecule, in which each excludes all others.
TprFile make_molecule(const Fluid& fluid);

}  // namespace octomd::testing
