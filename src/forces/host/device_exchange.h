#pragma once

#include <memory>
#include <span>
#include <vector>

#include "domain/domain.h"

namespace octomd {

/// The arrays of a HostForce that works on the device. The domain must outlive it.
class DeviceExchange {
 public:
  DeviceExchange(const Domain& domain, std::span<const AtomId> atoms);

  void add_gathering(Plan& plan) const;
  std::span<const Vec3f> positions() const;

  /// Queues a copy of the caller's forces, which lasts until it is dropped.
  std::shared_ptr<Memory> keep(const void* forces);
  /// Queues such a copy's way into the buffer that the tasks of add_forces read.
  void load(const Memory& kept) const;
  void add_forces(Plan& plan, const Buffer<Float4>& forces) const;

 private:
  Kernel& kernel(const char* name) const;
  int count() const { return static_cast<int>(atoms_.size()); }

  const Domain* domain_;
  Buffer<AtomId> atoms_;
  Buffer<Vec3f> positions_, forces_;
  std::vector<std::shared_ptr<Memory>> copies_;  ///< Those that nobody else holds are used again.
};

}  // namespace octomd
