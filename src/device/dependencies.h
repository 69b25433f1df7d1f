#pragma once

#include <vector>

#include "device/plan.h"

namespace octomd {

/// For each task, the earlier tasks that must end before it starts, latest first. None is implied by the others.
/// Two tasks are ordered if they share a buffer, unless both read it or both accumulate into it.
std::vector<std::vector<int>> find_parents(const Plan& plan);

}  // namespace octomd
