#pragma once

#include <string>
#include <string_view>

#include "formats/tpr.h"

namespace octomd {

// As an .mdp file names them.
std::string_view integrator_name(const Method& method);
std::string_view name_of(ThermostatKind kind);
std::string_view name_of(BarostatKind kind);

/// The log's section "Input Parameters", in GROMACS's words and layout. The values are those that the run uses.
std::string input_parameters(const TprFile& input);

}  // namespace octomd
