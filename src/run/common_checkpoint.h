#pragma once

#include "ensemble/ensemble.h"
#include "formats/tpr.h"
#include "run/options.h"

// Replicas write their checkpoints at the same steps, but a kill may leave some of them one checkpoint ahead.
namespace octomd {

/// All replicas call it together, before find_restart. It turns those that are ahead back by one checkpoint.
void find_common_checkpoint(FileOptions& files, const TprFile& input, RunOptions& options, Ensemble& ensemble);

/// Once the run has started: removes the checkpoint that was ahead, which would else become the previous one.
void drop_unmatched_checkpoint(const FileOptions& files);

}  // namespace octomd
