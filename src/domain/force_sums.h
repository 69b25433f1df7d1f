#pragma once

#include "domain/domain.h"

namespace octomd {

/// Where kernels add_force() so that the totals end up in a buffer of forces. That is the buffer itself, except on a
/// device with exact sums. The domain's slots must be final.
class ForceSums {
 public:
  ForceSums(const Domain& domain, Buffer<Float4> forces);

  /// Only for add_force() and take_force().
  const Buffer<Float4>& target() const { return target_; }

  /// Adds what has to come between the last addition and the first reader of the forces.
  void collect(Plan& plan) const;

 private:
  Device* device_;
  Buffer<Float4> forces_, target_;
};

}  // namespace octomd
