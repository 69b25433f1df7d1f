#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/force_field.h"

namespace octomd {

/// Makes sure that several GPUs work together before a run relies on them: their exchanges arrive whole, and their
/// forces on the first frame are those of one device. It throws if not. All ranks make the same calls.
class DomainCheck {
 public:
  /// The first rank computes the whole system's forces, if its device has room. So it should come before the domains
  /// take theirs.
  DomainCheck(Device& device, const Decomposition& decomposition, const System& system, const RunParams& params,
              const State& state, const Tuning& tuning);

  /// The lists must have been fitted, and the atoms not yet constrained.
  void compare(Domain& domain, const ForceField& forces);

  /// For the log.
  const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::optional<std::vector<Vec3f>> expected_;
  std::vector<std::string> lines_;
};

}  // namespace octomd
