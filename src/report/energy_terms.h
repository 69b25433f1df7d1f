#pragma once

#include <span>
#include <vector>

#include "model/frame.h"

namespace octomd {

/// The observables that GROMACS has in an energy file, in its order. When `gmx mdrun` appends to a file it checks only
/// the number of terms, so any other order would put its values under the wrong names.
std::vector<Observable> energy_file_terms(std::span<const Observable> observables);

/// The first of those, which a log shows too: all before the box, the tensors and the groups.
std::span<const Observable> main_terms(std::span<const Observable> file_terms);

}  // namespace octomd
