#pragma once

#include <span>
#include <vector>

#include "decomposition/region.h"
#include "model/system.h"

namespace octomd {

/// How the atoms are dealt to the ranks until the next search, and which of the others' this rank needs.
struct Share {
  int rank = 0;
  std::span<const int> owner_of_atom;
  std::span<const AtomId> owned;  ///< In rising order.
  /// For each rank, where its atoms are expected to stay. One that leaves is trouble_left_region.
  std::vector<Region> regions;
  bool follows_trouble = false;  ///< A batch has been undone since the last share.
  std::vector<AtomId> wanted;

  bool owns(AtomId atom) const { return owner_of_atom[atom] == rank; }

  /// Asks for the atom's position on every step, wherever it is. Its force goes back to its owner.
  void need(AtomId atom) {
    if (!owns(atom)) wanted.push_back(atom);
  }
};

}  // namespace octomd
