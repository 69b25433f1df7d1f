#pragma once

#include <memory>

#include "device/kernel.h"

namespace octomd {

/// The clusters in one group of the kernel below. Stars and waters each start a new group.
inline constexpr int clusters_per_cpu_group = 32;

inline int cpu_group_count(int clusters) { return (clusters + clusters_per_cpu_group - 1) / clusters_per_cpu_group; }

/// The CPU's update of stars and waters, a vector of them at a time. It is for the steps that need nothing from
/// update.kernel but the forces and a thermostat.
std::unique_ptr<Kernel> make_cpu_plain_update();

}  // namespace octomd
