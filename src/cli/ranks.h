#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/mdrun_options.h"
#include "ensemble/members.h"
#include "formats/tpr.h"

namespace octomd {

/// On every rank of a simulation, once its kind is known: sets the decomposition, or notes why there is none.
void share_among_ranks(const Flags& flags, const Member& member, MdrunOptions& options);

/// On every rank that works. A rank that lacks its device is named.
std::unique_ptr<Device> open_device_of_rank(const Flags& flags, const Member& member, MdrunOptions& options);

/// On the first rank, which alone has the files: sends the others what their own input may not say.
void start_other_ranks(const DecompositionSettings& settings, const RunParams& params, const State& state);

/// All that any other rank does.
void run_as_other_rank(const Flags& flags, const Member& member, MdrunOptions& options, TprFile& input);

}  // namespace octomd
