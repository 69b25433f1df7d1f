#pragma once

#include "openmm/internal/ContextImpl.h"
#include "part.h"

namespace octomd_openmm {

/// Makes the Context's Monte Carlo barostats leave their moves to the device, wherever that can make them. It must come
/// before they are initialised.
void take_over_barostats(OpenMM::ContextImpl& context);

/// The .mdp options for a barostat at the Context's parameters, but for its interval and its temperature.
octomd::Options barostat_options(const OpenMM::Force& barostat, OpenMM::ContextImpl& context);
double barostat_temperature(const OpenMM::Force& barostat, OpenMM::ContextImpl& context);

}  // namespace octomd_openmm
