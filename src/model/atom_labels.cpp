#include "model/atom_labels.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"

namespace octomd {

AtomLabels::AtomLabels(const System& system) {
  const bool is_one_molecule = system.blocks.size() == 1 && system.blocks[0].count == 1;
  std::int64_t last_number = 0;
  for (const MoleculeType& type : system.molecule_types) {
    if (type.residues.size() <= 1) continue;
    for (const Residue& residue : type.residues) last_number = std::max<std::int64_t>(last_number, residue.number);
  }
  AtomId first_atom = 0;
  for (const MoleculeBlock& block : system.blocks) {
    const MoleculeType& type = system.molecule_types[block.type];
    if (block.count == 0 || type.atoms.empty()) continue;
    const bool is_renumbered = !is_one_molecule && type.residues.size() <= 1;
    blocks_.push_back({first_atom, &type, is_renumbered, static_cast<int>(last_number + 1)});
    first_atom += block.count * static_cast<int>(type.atoms.size());
    if (is_renumbered) last_number += block.count;
  }
}

AtomLabel AtomLabels::operator[](AtomId atom) const {
  const Block& block = *(std::ranges::upper_bound(blocks_, atom, {}, &Block::first_atom) - 1);
  const int size = static_cast<int>(block.type->atoms.size());
  const int offset = atom - block.first_atom;
  const Atom& entry = block.type->atoms[offset % size];
  const int renumbered = static_cast<int>(std::int64_t{block.first_residue_number} + offset / size);
  // A system that is built in code need not have residues.
  if (block.type->residues.empty()) return {entry.name, block.type->name, renumbered};
  const Residue& residue = block.type->residues[entry.residue];
  return {entry.name, residue.name, block.is_renumbered ? renumbered : residue.number};
}

std::string AtomLabels::describe(AtomId atom) const {
  const AtomLabel label = (*this)[atom];
  return text("atom {} ({} of {} {})", atom + 1, label.name, label.residue_name, label.residue_number);
}

}  // namespace octomd
