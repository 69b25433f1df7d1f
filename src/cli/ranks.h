#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/mdrun_options.h"
#include "ensemble/members.h"

namespace octomd {

/// For a process with several devices. CUDA reads it as it starts: with its default of 8 queues, they would wait for
/// each other's work.
void widen_gpu_queues();

/// On every rank of a simulation: sets the decomposition, or notes why there is none.
void share_among_ranks(const Flags& flags, const Member& member, bool is_dynamics, MdrunOptions& options);

/// On every rank that works. A rank that lacks its device is named.
std::unique_ptr<Device> open_device_of_rank(const Flags& flags, const Member& member, int atom_count,
                                            MdrunOptions& options);

}  // namespace octomd
