#pragma once

#include "dynamics/constraints/solver.h"

namespace octomd {

/// Makes the domain's positions and velocities obey the constraints and the frozen axes, and waits for the device.
/// Throws an Error if the structure is too far from its constraints.
void constrain_start(Domain& domain, const System& system, const RunParams& params,
                     const ConstraintSolver& constraints);

}  // namespace octomd
