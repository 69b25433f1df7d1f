#pragma once

#include "model/state.h"

namespace octomd {

/// The atoms per nm^3 around the average atom, over cells at least `cutoff` wide. In a slab or a droplet it is far
/// above the mean.
double effective_density(const State& state, double cutoff);

}  // namespace octomd
