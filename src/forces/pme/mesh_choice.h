#pragma once

#include "device/device.h"
#include "forces/pme/mesh_settings.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

struct MeshChoice {
  MeshSettings settings;
  /// The errors of the Coulomb forces with these settings and with the input's: root mean squares over the atoms, in
  /// kJ/mol/nm. Both are zero if the input's settings are kept.
  double error = 0, input_error = 0;
};

/// The cheapest polynomial splitting, grid and order whose forces are at least as accurate as those of input_mesh(), or
/// else input_mesh() itself. An estimate proposes them, and a measurement on `state` has the last word.
/// With `may_shorten`, the Coulomb cut-off may be shorter than the input's. The measured error is at most
/// `error_share` of the input's.
MeshChoice choose_mesh(Device& device, const System& system, const RunParams& params, const State& state,
                       bool may_shorten, double error_share = 1);

}  // namespace octomd
