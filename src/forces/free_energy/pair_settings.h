#pragma once

#include "physics/pair_potential.h"

namespace octomd::exact {

#include "physics/soft_core.inc"

}  // namespace octomd::exact

namespace octomd::alchemy {

/// All that a perturbed pair's energy depends on, besides its atoms and lambda.
struct PairSettings {
  exact::PairPotential potential;
  exact::PairLimits limits;
  exact::SoftCoreShape shape;
};

}  // namespace octomd::alchemy
