#pragma once

#include <span>

#include "forces/free_energy/near_pairs_cpu.h"
#include "forces/free_energy/pair_settings.h"

namespace octomd::alchemy {

struct Lambdas {
  double coulomb, lj;
};

struct Pair {
  NearPair near;
  exact::PairState a, b;
  int group_offset;
  float force = 0;  ///< F/r.
};

/// Sets each pair's force.
void find_soft_forces(const PairSettings& settings, Lambdas lambdas, std::span<Pair> pairs);

}  // namespace octomd::alchemy
