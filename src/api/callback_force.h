#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/host_force.h"
#include "octomd/octomd.h"

namespace octomd {

/// A force that a caller of the library computes.
class CallbackForce final : public HostForce {
 public:
  /// Throws unless the atoms are some of the system's.
  CallbackForce(const System& system, std::span<const AtomId> atoms, octomd_force function, void* user_data,
                bool is_on_device);

  bool has_energy() const override { return true; }
  bool is_on_device() const override { return is_on_device_; }
  int most_atoms() const override { return static_cast<int>(atoms_.size()); }
  std::span<const AtomId> atoms_at(std::int64_t /*step*/) override { return atoms_; }
  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions, std::span<Vec3f> forces) override;

 private:
  std::vector<AtomId> atoms_;
  octomd_force function_;
  void* user_data_;
  bool is_on_device_;
};

}  // namespace octomd
