#pragma once

#include <functional>
#include <vector>

#include "model/run_params.h"
#include "physics/splitting.h"
#include "testing/systems.h"

namespace octomd::testing {

struct AtomPair {
  AtomId i, j;  ///< i is not above j.
  Vec3 separation;
  bool excluded;
};

/// Visits every pair of atoms, and each atom with itself, in each periodic image that is within `radius`.
void for_each_pair_within(const Configuration& configuration, double radius,
                          const std::function<void(const AtomPair&)>& visit);

struct PairSums {
  std::vector<Vec3> forces;
  double coulomb = 0, lj = 0;
  double coulomb_between_groups = 0, lj_between_groups = 0;
  Matrix3 virial{};
};

/// What the pair kernel should give, from all pairs in double precision.
PairSums reference_pairs(const Configuration& configuration, const RunParams& params, const Splitting& splitting);

}  // namespace octomd::testing
