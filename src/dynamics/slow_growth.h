#pragma once

#include "dynamics/constraints/solver.h"
#include "dynamics/layout.h"

namespace octomd {

/// Keeps masses and constraint lengths at the lambda of each step. It adds no tasks unless lambda changes with time.
/// The arguments must outlive it.
class SlowGrowth {
 public:
  SlowGrowth(Domain& domain, const System& system, const RunParams& params, const ConstraintSolver& constraints);

  /// Sets the masses of the step at `offset`, and the lengths that it must end with.
  void add_tasks(Plan& plan, int offset) const;

 private:
  Domain* domain_;
  const RunParams* params_;
  const ConstraintSolver* constraints_;
  bool is_active_;
  Buffer<PerturbedMass> masses_;
};

}  // namespace octomd
