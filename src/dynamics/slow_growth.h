#pragma once

#include "dynamics/constraints/solver.h"
#include "dynamics/layout.h"

namespace octomd {

/// Keeps masses and constraint lengths at the lambda of each step. The arguments must outlive it.
class SlowGrowth {
 public:
  SlowGrowth(Domain& domain, const System& system, const RunParams& params, const ConstraintSolver& constraints);

  /// Sets the masses of the step at `offset`, and the lengths that it must end with.
  void follow_lambda(Plan& plan, int offset) const;
  /// The same, but only if lambda changes with time.
  void add_tasks(Plan& plan, int offset) const;

 private:
  Domain* domain_;
  const ConstraintSolver* constraints_;
  bool is_active_;
  Buffer<PerturbedMass> masses_;
};

}  // namespace octomd
