#pragma once

#include <memory>

#include "device/kernel.h"

namespace octomd {

/// The CPU's prune_rows. It takes the arguments of the one in prune.kernel, and pads rows to whole vectors.
std::unique_ptr<Kernel> make_cpu_prune_kernel();

}  // namespace octomd
