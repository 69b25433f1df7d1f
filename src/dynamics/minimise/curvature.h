#pragma once

#include <deque>
#include <vector>

#include "device/routine.h"
#include "dynamics/minimise/landscape.h"

namespace octomd {

/// What the last steps have shown of the landscape's curvature, as L-BFGS uses it (Nocedal, Math. Comp. 35, 773).
/// The moves and the changes of the gradient stay on the device, and the host works with their dot products.
class Curvature {
 public:
  /// It remembers so many steps, from the landscape's base on. The landscape must outlive it.
  Curvature(Landscape& landscape, int length);

  void forget() { pairs_.clear(); }

  /// Notes that the base has advanced by `scale` times the heading, and prepares the next heading for
  /// Landscape::turn(1). Returns the multiple of that heading at which the minimum should be, or 0 if nothing is known.
  double learn(double scale);

 private:
  void note_step(int pair, double scale);
  /// Of each vector in the next heading. `scale` becomes the inverse curvature by which that has been divided.
  std::vector<double> heading_weights(double& scale) const;
  Kernel& kernel(const char* name) const;

  /// The vectors are each pair's move and change of the gradient, and last the force.
  int force() const { return count_ - 1; }
  double product(int a, int b) const { return products_[a * count_ + b]; }

  Landscape* landscape_;
  Device* device_;
  int count_, atom_count_;
  std::deque<int> pairs_;  ///< The newest first.
  std::vector<double> products_;
  Buffer<Float4> vectors_;
  Buffer<double> orders_, parts_;
  Routine noting_, combining_;
};

}  // namespace octomd
