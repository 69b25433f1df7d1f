#pragma once

#include <atomic>
#include <functional>

#include "ensemble/ensemble.h"
#include "ensemble/placement.h"

namespace octomd {

/// This rank's part in one of the simulations of a command.
struct Member {
  Communicator& ranks;  ///< Those that run this simulation together.
  Ensemble& ensemble;
  Placement placement;
  const std::atomic<bool>& has_other_failed;  ///< In this process. One in another process ends this one.
};

/// Spreads `count` simulations over the ranks, and runs the body for each that this rank has a part in, each on a
/// thread of its own. It passes on the first exception once all of them have ended.
void run_members(Communicator& world, int count, const std::function<void(const Member&)>& body);

/// The same for one simulation whose ranks are `count` threads of this process.
void run_domains(int count, const std::function<void(const Member&)>& body);

}  // namespace octomd
