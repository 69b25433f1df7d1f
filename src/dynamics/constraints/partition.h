#pragma once

#include <array>
#include <vector>

#include "domain/ownership.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

struct Constraint {
  AtomId first, second;
  double length;  ///< At the start of the run.
  double length_a = length, length_b = length;
};

/// A centre and up to three partners, or -1.
struct ClusterAtoms {
  std::array<AtomId, 4> atoms{-1, -1, -1, -1};
  /// A star's lengths; for water, half of H-H and the oxygen's height above it.
  std::array<float, 3> shape{};
};

/// The atoms that move, divided by the solver that they need. Virtual sites are in none of the parts.
struct ConstraintPartition {
  /// For each atom, how far it yields to a constraint: its inverse mass, or 0 if it is frozen on every axis.
  std::vector<float> weights;
  std::vector<ClusterAtoms> stars, waters;
  std::vector<AtomId> lone_atoms, network_atoms;
  /// The other constraints. Those of one network are together, and `network_ends` says where each network ends.
  std::vector<Constraint> links;
  std::vector<int> network_ends;
  /// The number of constraints in stars and networks.
  int general_count = 0;
};

ConstraintPartition partition_constraints(const System& system, const RunParams& params, const std::vector<int>& tags);

/// What a rank owns, with places for AtomIds.
ConstraintPartition owned_part(const ConstraintPartition& whole, const Ownership& ownership);

}  // namespace octomd
