#pragma once

#include <cstdint>
#include <optional>

#include "formats/cpt.h"
#include "formats/tpr.h"
#include "run/options.h"

namespace octomd {

struct Restart {
  Checkpoint checkpoint;
  bool appends = false;  ///< Its files are to be continued.
};

/// As read_checkpoint, with a hint at the previous checkpoint.
Checkpoint read_restart(const std::filesystem::path& path, const TprFile& input, const RunOptions& options);

/// Reads the checkpoint that the files are to start from, if there is one, and gives them their part number and names.
std::optional<Restart> find_restart(FileOptions& files, const TprFile& input, RunOptions& options);

/// The `nsteps` of a run whose files start at `step`.
std::int64_t count_steps(const RunParams& params, std::int64_t step, const RunOptions& options);

}  // namespace octomd
