#pragma once

#include "forces/pme/mesh_choice.h"

namespace octomd {

struct FarChoice {
  double radius = 0;  ///< As ListSettings::far_radius.
  double error = 0;   ///< The root mean square over the atoms of what far entries add to the forces, in kJ/mol/nm.
};

/// Whether the forces end smoothly, and cost enough for far entries to pay: with a force switch and an Ewald sum.
bool suits_far_entries(const System& system, const RunParams& params);

/// For such an input, as many far entries as the mesh leaves room for within the error of the input's settings,
/// measured on `state`. None if the mesh is the input's own, or has a shorter cut-off.
FarChoice choose_far_entries(Device& device, const System& system, const RunParams& params, const State& state,
                             const MeshChoice& mesh);

}  // namespace octomd
