#pragma once

#include <memory>

#include "device/kernel.h"
#include "forces/free_energy/pair_settings.h"

namespace octomd::alchemy {

/// The CPU's perturbed_pairs. A group is a super-cluster, in all `state_count` states; with none it adds only forces.
/// The arguments are those of pairs.kernel, with that count in place of the shares.
std::unique_ptr<Kernel> make_cpu_pair_kernel(const PairSettings& settings);

}  // namespace octomd::alchemy
