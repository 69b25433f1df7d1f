#pragma once

#include "device/device.h"
#include "forces/pme/window.h"

namespace octomd {

/// What the update needs to gather a mesh's forces itself, through mesh_potential.inc. That saves a launch.
struct MeshPotential {
  static constexpr int lanes = 2;  ///< The work-items that share an atom.

  KernelOptions options;
  Buffer<WindowPolynomials> window;
  Buffer<float> grid;
};

}  // namespace octomd
