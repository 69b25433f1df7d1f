#pragma once

#include <vector>

#include "device/gpu/driver.h"
#include "device/plan.h"

namespace octomd::gpu {

/// Runs the tasks one at a time. Returns the seconds that each took beyond those of `idle`, which does nothing.
std::vector<double> time_tasks(const Queue& queue, const std::vector<Task>& tasks, const Task& idle);

}  // namespace octomd::gpu
