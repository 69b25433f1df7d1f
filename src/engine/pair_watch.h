#pragma once

#include "domain/domain.h"

namespace octomd {

/// Checks on each search step what would cost the force kernels too much to check on every step:
/// - excluded atoms must be within the cut-off, since only there is the mesh's part of their interaction taken back;
/// - an arm of an angle or dihedral must be so short that nearest_image finds it.
class PairWatch {
 public:
  PairWatch(const Domain& domain, const System& system, const RunParams& params);

  /// They follow the step's search, and come before its update.
  void add_tasks(Plan& plan, Step step) const;

 private:
  const Domain* domain_;
  float cutoff_;
  int exclusions_end_ = 0;
  Buffer<Int2> pairs_;
};

}  // namespace octomd
