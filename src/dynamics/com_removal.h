#pragma once

#include "domain/domain.h"
#include "dynamics/group_sums.h"
#include "model/run_params.h"

namespace octomd {

/// Stops the centre of mass of each removal group. It only reads the positions, unless it corrects for an acceleration,
/// so it runs beside the next step's forces.
class ComRemover {
 public:
  ComRemover(Domain& domain, const System& system, const RunParams& params, Buffer<int> tags);

  /// Before a run, nothing has drifted yet, so the positions stay.
  void add_tasks(Plan& plan, bool is_before_run = false) const;

 private:
  Domain* domain_;
  bool is_angular_;
  int fixed_axes_;
  float drift_time_ = 0;
  GroupChunks chunks_;
  Buffer<int> tags_;
  Buffer<double> rows_;
};

}  // namespace octomd
