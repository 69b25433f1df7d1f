#pragma once

#include <vector>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "model/state.h"

namespace octomd::testing {

/// What force terms give for one configuration.
struct TermResult {
  std::vector<Vec3f> forces;
  std::vector<double> record;
  double energy = 0;
  Matrix3 virial{};
  Status status{};
};

/// Loads the state into the domain, and runs the terms as on a step with energies.
TermResult evaluate_terms(Domain& domain, const std::vector<const ForceTerm*>& terms, const State& state);

}  // namespace octomd::testing
