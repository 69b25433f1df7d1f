#pragma once

#include <span>
#include <vector>

#include "device/plan.h"

namespace octomd {

/// A buffer that a task names in two different ways counts as written.
Access combined_access(const Task& task, const Argument& argument);

/// For each task, the earlier tasks that must end before it starts, latest first. None is implied by the others.
/// Two tasks are ordered if they share a buffer, unless both read it or both accumulate into it.
std::vector<std::vector<int>> find_parents(std::span<const Task> tasks);

}  // namespace octomd
