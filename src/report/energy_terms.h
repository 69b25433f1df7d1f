#pragma once

#include <span>
#include <vector>

#include "model/frame.h"

namespace octomd {

/// The terms of an energy file in GROMACS's order, and then octomd's own. Scripts pick terms by number, and when
/// `gmx mdrun` appends to a file it checks only how many there are.
std::vector<Observable> energy_file_terms(std::span<const Observable> observables, bool with_chain_variables = false);

/// Those of them that a log shows too: all before the box, the tensors and the groups, and octomd's own.
std::vector<Observable> main_terms(std::span<const Observable> file_terms);

/// The first whose value is not finite in single precision, or null.
const Observable* first_unwritable(std::span<const Observable> observables);

}  // namespace octomd
