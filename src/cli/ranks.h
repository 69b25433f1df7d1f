#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/mdrun_options.h"
#include "ensemble/members.h"

namespace octomd {

/// On every rank of a simulation: sets the decomposition, or notes why there is none.
void share_among_ranks(const Flags& flags, const Member& member, bool is_dynamics, MdrunOptions& options);

/// On every rank that works. A rank that lacks its device is named.
std::unique_ptr<Device> open_device_of_rank(const Flags& flags, const Member& member, MdrunOptions& options);

}  // namespace octomd
