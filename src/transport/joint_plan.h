#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/device.h"
#include "ranks/communicator.h"

// How the plans of joined devices become one, in which an exchange is only an order among tasks.
namespace octomd {

/// The plans must have the same exchanges, and no other host calls. Whatever reads an inbox, or is first after
/// receiving it, then follows all that write it, and those follow its last readers. It points into the plans.
std::vector<JointTask> join_plans(std::span<const Plan* const> plans);

/// Each of the ranks, which are threads, brings its device and its plan. They also run the result together: it follows
/// all that any of them has queued, and precedes all that any queues later.
std::unique_ptr<Executable> prepare_jointly(Device& device, Communicator& ranks, Plan plan);

}  // namespace octomd
