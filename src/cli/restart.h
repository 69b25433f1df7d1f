#pragma once

#include <optional>

#include "cli/mdrun_options.h"
#include "formats/cpt.h"
#include "formats/tpr.h"

namespace octomd {

/// As read_checkpoint, with a hint at the previous checkpoint.
Checkpoint read_restart(const std::filesystem::path& path, const MdrunOptions& options, const TprFile& input);

/// Applies -cpi, -append and -nsteps: gives the input its starting state and its last step, and the outputs their part
/// number and names. Returns the checkpoint, less its state, if its files are to be continued.
std::optional<Checkpoint> apply_restart(MdrunOptions& options, TprFile& input);

}  // namespace octomd
