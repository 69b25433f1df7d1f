#pragma once

#include "formats/tpr/stream.h"
#include "model/run_params.h"

// The sections of the adaptive sampling methods. Each function starts at the flag that says whether its own is there.
namespace octomd::tpr {

/// Also covers simulated tempering, which comes first.
void read_expanded_ensemble(Stream& in, FreeEnergyParams& states, ModuleList& modules);

void read_awh(Stream& in, RunParams& params);

}  // namespace octomd::tpr
