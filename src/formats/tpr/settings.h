#pragma once

#include "formats/tpr/stream.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd::tpr {

/// Reads the section that holds the .mdp options. Some of them matter only if `system` has certain interactions.
RunParams read_settings(Stream& in, const System& system);

}  // namespace octomd::tpr
