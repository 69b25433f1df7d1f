#pragma once

#include "domain/domain.h"
#include "engine/simulation.h"

namespace octomd {

/// What the trouble is, with its atoms and its likely causes.
Error describe_trouble(const System& system, const Registry& registry, const Status& status);

/// The error for trouble that ends a run. `before` is the state at the start of the batch that had it.
BlowUp explain_trouble(const System& system, const Registry& registry, const Status& status, State before);

/// A line for the user on a constraint that turned too far, in the batch that began at `first_step`.
std::string describe_turn(const System& system, const ConstraintParams& params, const Turn& turn,
                          std::int64_t first_step);

}  // namespace octomd
