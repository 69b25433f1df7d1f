#pragma once

#include <functional>
#include <memory>

#include "device/routine.h"
#include "domain/domain.h"

namespace octomd {

/// Copies positions and velocities between a State and a domain, with one wait for the device. They are put in order on
/// the device, in Domain::frame. The domain must outlive it.
class AtomTransfer {
 public:
  /// `place_sites` adds the tasks that must come before a read.
  AtomTransfer(const Domain& domain, std::function<void(Plan&)> place_sites);

  /// The box too. Only the first rank gets the atoms.
  void read(State& state);
  /// A search must follow.
  void write(const State& state);

  /// For when the domain has new slots.
  void forget_plans() {
    to_frame_.reset();
    from_frame_.reset();
  }

 private:
  std::size_t bytes() const { return 2 * sizeof(Vec3f) * domain_->owned_count(); }

  const Domain* domain_;
  std::function<void(Plan&)> place_sites_;
  std::unique_ptr<PinnedMemory> atoms_, box_;
  Routine to_frame_, from_frame_;
};

}  // namespace octomd
