#pragma once

#include "engine/simulation.h"
#include "formats/tpr.h"

// The first rank of a simulation has its Driver and its files. The others only compute.
namespace octomd {

/// On the first rank: sends the others what their own input may not say.
void start_other_ranks(const Decomposition& settings, const RunParams& params, const State& state);

/// All that any other rank does.
void follow_first_rank(Device& device, TprFile input, EngineOptions options);

}  // namespace octomd
