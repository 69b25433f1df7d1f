#pragma once

#include <vector>

#include "model/system.h"

namespace octomd {

/// How an atom moves while nothing pushes it: its centre flies freely, and it turns about that centre on an arm.
struct Mobility {
  double inverse_mass = 0;
  double arm = 0;              ///< Zero unless the atom is constrained to a heavier one.
  double inverse_inertia = 0;  ///< Of the constrained pair, about its centre of mass.
};

/// One for each atom of the molecule. Leaving constraints out only adds motion, so each errs on the mobile side.
std::vector<Mobility> mobilities(const System& system, const MoleculeType& molecule);

/// How much closer two thermal atoms get along the line between them.
class Approach {
 public:
  /// `spread` is kT t^2 for free flight over a time t: the variance along an axis, times the mass.
  Approach(const Mobility& first, const Mobility& second, double spread);

  /// The chance that they approach by more than `distance`, which is not negative.
  double chance_beyond(double distance) const;
  /// The distance beyond which that chance is nil.
  double reach() const { return (static_cast<double>(log_chances_.size()) - 0.5) * bin_width_; }
  /// A distance over which the chance changes little.
  double bin_width() const { return bin_width_; }

 private:
  double bin_width_ = 0;
  std::vector<double> log_chances_;  ///< At 1/2, 3/2, ... bin widths.
};

}  // namespace octomd
