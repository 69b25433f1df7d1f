#pragma once

#include <vector>

#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

#include "dynamics/atom_tags.inc"

/// The tag of each atom.
std::vector<int> atom_tags(const System& system, const RunParams& params);

bool has_frozen_atoms(const RunParams& params);

}  // namespace octomd
