#pragma once

#include <memory>

#include "device/kernel.h"

namespace octomd {

/// The clusters in one group of the kernel below.
inline constexpr int clusters_per_cpu_group = 64;

/// The CPU's `update`, a vector of clusters at a time. It takes the arguments of the one in update.kernel.
/// `is_driven` says that there are frozen or accelerated groups.
std::unique_ptr<Kernel> make_cpu_update(bool is_stochastic, bool is_driven);

}  // namespace octomd
