#pragma once

#include "device/device.h"
#include "formats/tpr.h"

namespace octomd::testing {

/// A random mixture of a light and a heavy atom, from a thin gas to a solid. By the seed it stays in equilibrium, is
/// heated, evaporates as a drop, collides as two drops, starts at rest, or has a few atoms that are very fast.
TprFile restless_fluid(unsigned seed, int atom_count);

/// Runs it with default settings, and compares forces and energies with the sum over all pairs. A frame with atoms
/// ends a batch, so an interval of 1 sees every step and a longer one sees the batches that users get.
void expect_no_pair_is_missed(Device& device, const TprFile& input, int steps, int frame_interval);

}  // namespace octomd::testing
