#pragma once

#include <vector>

#include "model/molecule_links.h"
#include "model/run_params.h"
#include "model/state.h"
#include "physics/splitting.h"

namespace octomd {

/// Two atoms of a molecule that exclude each other, or are a listed pair.
struct MoleculePair {
  int first = 0, second = 0;
  /// The pair kernel has a term for them, such as the mesh's part of their interaction, which ends at the cut-off.
  /// Other pairs only need the right periodic image.
  bool needs_cutoff = false;
  bool is_plain_exclusion = false;  ///< They exclude each other, and neither is perturbed.
};

/// Sorts each molecule's pairs into those that its bonds keep close, which every kernel may take for granted, and
/// those that may be at any distance. The system must outlive it.
class LongMolecules {
 public:
  /// A close pair may use this much of the cut-off, or of half the box.
  static constexpr double close_share = 0.8;

  struct Type {
    std::vector<MoleculePair> close, distant;
    /// They join the atoms of the distant pairs. A molecule that is bonded to its own periodic image has none.
    std::vector<MoleculeLink> links;
  };

  LongMolecules(const System& system, const RunParams& params, const Splitting& splitting, const State& state);

  const Type& of(const MoleculeType& type) const { return types_[&type - system_->molecule_types.data()]; }
  /// Where the pair kernel's term for excluded pairs would end.
  double cutoff() const { return cutoff_; }

  /// The type of the molecule that has this atom.
  int type_of(AtomId atom) const;
  /// Makes all pairs of a type distant, for when one has stretched further than its bonds seemed to allow.
  void widen(int type);
  const std::vector<int>& widened() const { return widened_; }

 private:
  void choose_links(int type);

  const System* system_;
  double cutoff_;
  std::vector<Type> types_;
  std::vector<bool> is_periodic_;
  std::vector<int> widened_;
};

}  // namespace octomd
