#pragma once

#include <vector>

#include "model/system.h"

namespace octomd {

/// An atom of a molecule, and the atom placed earlier that it must be near to.
struct MoleculeLink {
  int atom, anchor;
};

/// Whether it joins its atoms as a covalent bond does.
bool is_chemical_bond(InteractionKind kind);

/// The steps that make a molecule whole. An atom without a link, such as the first, stays where it is.
std::vector<MoleculeLink> links_in_order(const MoleculeType& type);

}  // namespace octomd
