#pragma once

#include <vector>

#include "model/system.h"
#include "pairs/atom_kinds.h"

namespace octomd {

/// The core of a charge without LJ, such as the hydrogen of water.
inline constexpr double bare_core_radius = 0.1;

/// For each atom, a radius such that no two atoms repel each other much beyond the sum of theirs. None is above half
/// the cut-off. It is negative for an atom that has no part in the pair kernel.
std::vector<float> core_radii(const System& system, const AtomKinds& kinds, double cutoff);

}  // namespace octomd
