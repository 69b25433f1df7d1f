#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "model/host_force.h"
#include "octomd/octomd.h"

namespace octomd {

/// The simulation is sound after it, and stands before the step that failed.
class CallbackFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A user's force. It remembers its latest step, which a frame and then a run may both ask about.
class CallbackForce final : public HostForce {
 public:
  CallbackForce(std::span<const AtomId> atoms, octomd_force function, void* user_data)
      : atoms_(atoms.begin(), atoms.end()), function_(function), user_data_(user_data) {}

  bool has_energy() const override { return true; }
  int most_atoms() const override { return static_cast<int>(atoms_.size()); }
  std::span<const AtomId> atoms_at(std::int64_t /*step*/) override { return atoms_; }
  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions, std::span<Vec3f> forces) override;

  /// For when the state has changed.
  void forget() { known_step_.reset(); }

 private:
  std::vector<AtomId> atoms_;
  octomd_force function_;
  void* user_data_;
  std::optional<std::int64_t> known_step_;
  std::vector<Vec3f> known_forces_;
  Result known_result_;
};

}  // namespace octomd
