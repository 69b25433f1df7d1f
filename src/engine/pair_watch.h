#pragma once

#include <optional>
#include <string>

#include "domain/domain.h"

namespace octomd {

#include "engine/pair_watch.inc"

/// Checks on each search step what would cost the force and constraint kernels too much to check on every step:
/// - excluded atoms must be within the cut-off, since only there is the mesh's part of their interaction taken back;
/// - an arm of an angle or dihedral must be so short that nearest_image finds it;
/// - a constraint should turn by less than `lincs-warnangle` in a step.
///
/// The first two are troubles, the third a warning. The arguments must outlive it.
class PairWatch {
 public:
  PairWatch(const Domain& domain, const System& system, const RunParams& params);

  /// They follow the step's search, and come before its update.
  void add_tasks(Plan& plan, Step step) const;

  /// A line on the first constraint that turned too far since the last call. It waits for the device.
  std::optional<std::string> take_warning() const;

 private:
  const Domain* domain_;
  const System* system_;
  const RunParams* params_;
  WatchedRanges ranges_{};
  Buffer<Int2> pairs_;
  Buffer<Turn> turn_;
};

}  // namespace octomd
