#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/force_term.h"

namespace octomd {

#include "forces/free_energy/states_layout.inc"

/// What a module needs to move a run between its lambda states, as states.inc takes it.
struct LambdaStates {
  LambdaStates(Domain& domain, const RunParams& params);

  StateEntries entries{};
  Buffer<double> lambdas;
  Buffer<double> next;  ///< A module writes a state here on a step with energies, and the next step is in it.
};

/// The term that carries such moves out, after the modules. Null without FreeEnergyParams::moves.
std::unique_ptr<ForceTerm> make_lambda_moves(Domain& domain, const RunParams& params);

}  // namespace octomd
