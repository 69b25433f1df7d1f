#pragma once

#include "domain/domain.h"
#include "engine/simulation.h"

namespace octomd {

/// What the trouble is, with its atoms and its likely causes.
Error describe_trouble(const System& system, const Status& status);

/// The error for trouble that ends a run. `before` is the state at the start of the batch that had it.
BlowUp explain_trouble(const System& system, const Status& status, State before);

}  // namespace octomd
