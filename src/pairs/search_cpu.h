#pragma once

#include <memory>

#include "device/kernel.h"

namespace octomd {

// The CPU's find_cluster_pairs and mask_exclusions. They take the arguments of those in search.kernel.
std::unique_ptr<Kernel> make_cpu_search_kernel();
std::unique_ptr<Kernel> make_cpu_mask_kernel();

}  // namespace octomd
