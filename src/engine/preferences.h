#pragma once

#include "engine/simulation.h"
#include "engine/tuning.h"

namespace octomd {

/// Whether it usually pays to trade pairs for a finer mesh: for rows on devices that are full. Otherwise the mesh's
/// chain of launches or of messages sets the pace.
bool gains_from_shorter_cutoff(Device& device, const System& system, const RunParams& params,
                               const EngineOptions& options);

/// What suits most devices, unless the run is long, has its device to itself, and need not be reproducible. Then they
/// are changed one by one, and each change that makes this system's steps faster is kept. The outcome is remembered.
Preferences choose_preferences(Device& device, const System& system, const RunParams& params, const State& state,
                               const EngineOptions& options);

}  // namespace octomd
