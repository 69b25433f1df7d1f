#pragma once

#include <vector>

#include "model/system.h"

namespace octomd {

/// The LJ types that atoms really have, with equal ones merged, so that their table is small.
struct AtomKinds {
  explicit AtomKinds(const System& system);

  int type_count() const { return static_cast<int>(system_types.size()); }
  /// Type 0 has no interaction with any type. Perturbed atoms have it, since the free-energy term has their pairs.
  LennardJones lj(const System& system, int type_i, int type_j) const;

  std::vector<int> system_types;  ///< For each type, one of the system's that it stands for; -1 for type 0.
  std::vector<int> of_atom;       ///< The type and the energy group, as in pairs/layout.inc.
};

}  // namespace octomd
