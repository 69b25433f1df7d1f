#pragma once

#include "model/state.h"
#include "model/system.h"

namespace octomd::testing {

struct Configuration {
  System system;
  State state;
};

/// A liquid of charged chains and triatomic molecules, of which some atoms have no LJ, with LJ parameters that follow
/// no combination rule and two energy groups. It fills the lower `filled` share of the box at `density` atoms per nm^3,
/// and some atoms lie in other periodic images.
Configuration random_liquid(const Box& box, double density, double filled, unsigned seed, int lj_types = 4);

}  // namespace octomd::testing
