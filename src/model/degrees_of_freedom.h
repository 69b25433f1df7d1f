#pragma once

#include <vector>

#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

/// For each temperature group: three for each atom, less frozen axes, constraints and its share of the motion that is
/// removed. The rest of the system and of the parameters must have passed check_input.
std::vector<double> degrees_of_freedom(const System& system, const RunParams& params);

}  // namespace octomd
