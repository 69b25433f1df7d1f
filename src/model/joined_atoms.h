#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "model/system.h"

namespace octomd {

/// Finds the sets of atoms that pairs join, directly or through others.
class JoinedAtoms {
 public:
  explicit JoinedAtoms(std::size_t atom_count) : lower_(atom_count) { std::iota(lower_.begin(), lower_.end(), 0); }

  void join(AtomId a, AtomId b) {
    const AtomId first = lowest(a);
    const AtomId second = lowest(b);
    lower_[std::max(first, second)] = std::min(first, second);
  }

  /// For each atom, the lowest of its set.
  std::vector<AtomId> lowest_of_each() && {
    for (AtomId& lower : lower_) lower = lower_[lower];
    return std::move(lower_);
  }

 private:
  AtomId lowest(AtomId atom) {
    while (lower_[atom] != atom) atom = lower_[atom] = lower_[lower_[atom]];
    return atom;
  }

  std::vector<AtomId> lower_;
};

}  // namespace octomd
