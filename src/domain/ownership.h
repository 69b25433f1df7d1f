#pragma once

#include <span>
#include <vector>

#include "model/run_params.h"
#include "model/system.h"
#include "transport/peers.h"

namespace octomd {

/// Which rank *owns* each atom: it keeps its velocity, moves it, and computes its bonded terms. That holds for the
/// whole run, wherever the atom goes, so no table of the topology ever changes.
///
/// The ranks get runs of consecutive atoms in turn, and so a like share of every kind of molecule. Atoms that
/// constraints or virtual sites join have one owner, and so has a small molecule.
class Ownership {
 public:
  /// Null `params` asks for nothing beyond that.
  Ownership(const Peers& peers, const System& system, const RunParams* params);

  bool owns(AtomId atom) const { return owner_of(atom) == peers_->rank(); }
  int owner_of(AtomId atom) const { return owners_.empty() ? 0 : owners_[atom]; }

  /// This rank's, in rising order. An atom's index here is its *place*.
  const std::vector<AtomId>& atoms() const { return atoms_; }
  /// Among the atoms of its owner.
  int place_of(AtomId atom) const { return places_.empty() ? atom : places_[atom]; }

  /// From a value for each atom to one for each place. No values give none.
  template <typename T>
  std::vector<T> by_place(const std::vector<T>& by_atom) const {
    if (owners_.empty() || by_atom.empty()) return by_atom;
    std::vector<T> own;
    own.reserve(atoms_.size());
    for (const AtomId atom : atoms_) own.push_back(by_atom[atom]);
    return own;
  }

  /// The opposite, for all ranks together. The first gets the result, and the others nothing.
  std::vector<Vec3f> collect(std::span<const Vec3f> by_place) const;

 private:
  const Peers* peers_;
  std::vector<AtomId> atoms_;
  std::vector<int> owners_, places_;  ///< Empty for a rank that is alone.
};

}  // namespace octomd
