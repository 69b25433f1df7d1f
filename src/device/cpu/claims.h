#pragma once

#include "device/kernel.h"

namespace octomd::cpu {

/// Groups that several CPU devices share out as they go, through counters that all of them can reach. Two kernels take
/// turns, and each rewinds the other's counter. So no device may start one until all have finished the other.
struct Claims {
  int group_count = 0, groups_at_once = 1;
  int* counter = nullptr;  ///< Both are zero at first.
  int* other_counter = nullptr;
};

/// Makes a native kernel do the groups that it can claim, whatever its launch has. A launch wants one for each thread.
void work_by_claims(Kernel& kernel, Claims claims);

}  // namespace octomd::cpu
