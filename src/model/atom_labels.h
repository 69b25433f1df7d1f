#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/system.h"

namespace octomd {

struct AtomLabel {
  std::string_view name;
  std::string_view residue_name;
  /// As GROMACS writes it: molecules of one residue are numbered on from the highest number in any other molecule.
  int residue_number = 0;
};

/// Finds the names of an atom. It must not outlive the system.
class AtomLabels {
 public:
  explicit AtomLabels(const System& system);

  AtomLabel operator[](AtomId atom) const;

  /// For messages, with the atom counted from 1: "atom 12 (CA of ALA 2)".
  std::string describe(AtomId atom) const;

 private:
  struct Block {
    AtomId first_atom;
    const MoleculeType* type;
    bool is_renumbered;
    int first_residue_number;
  };
  std::vector<Block> blocks_;
};

}  // namespace octomd
