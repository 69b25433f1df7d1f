#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/vec3.h"
#include "model/formula.h"
#include "model/interactions.h"

namespace octomd {

/// An atom's place in the input, the only order that files and reporters see.
using AtomId = int;

/// What can differ between the A and B states of a free-energy calculation.
struct AtomState {
  double mass = 0;  ///< Zero for a virtual site.
  double charge = 0;
  int lj_type = 0;
};

struct Atom {
  AtomState a, b;
  bool is_virtual_site = false;
  int residue = 0;  ///< Index into MoleculeType::residues.
  std::string name;
  int atomic_number = 0;  ///< Not positive if it is no element, or unknown.
};

struct Residue {
  std::string name;
  int number = 0;
};

struct MoleculeType {
  std::string name;
  std::vector<Atom> atoms;
  std::vector<Residue> residues;
  std::vector<Interaction> interactions;
  /// For each atom, the other atoms of the molecule that it has no pair interaction with. Symmetric and sorted.
  std::vector<std::vector<int>> exclusions;
};

/// Consecutive copies of one molecule type.
struct MoleculeBlock {
  int type = 0;
  int count = 0;
  /// Restraint references for every atom of the block, or empty. They are in the form that refcoord-scaling asks for.
  std::vector<Vec3f> restraint_positions_a, restraint_positions_b;
};

/// V = c12/r^12 - c6/r^6.
struct LennardJones {
  double c6 = 0;
  double c12 = 0;
};

enum class GroupKind : std::uint8_t { temperature, energy, acceleration, freeze, com_removal, compressed_output };
inline constexpr int group_kind_count = 6;

/// A division of the atoms into named groups. Each wall has an energy group with no atoms, after the others.
/// Compressed output holds the atoms of group 0.
struct Groups {
  std::vector<std::string> names;
  /// Empty if every atom is in group 0. A value of names.size() means "in no group" (com_removal and
  /// compressed_output).
  std::vector<std::uint8_t> of_atom;

  int count() const { return static_cast<int>(names.size()); }
  int of(AtomId atom) const { return of_atom.empty() ? 0 : of_atom[atom]; }
};

/// What is simulated. It knows nothing of files.
struct System {
  std::string name;
  std::vector<MoleculeType> molecule_types;
  std::vector<MoleculeBlock> blocks;
  std::vector<Interaction> intermolecular;  ///< Their atoms are AtomIds.
  std::vector<InteractionParams> interaction_params;
  std::vector<CmapGrid> cmaps;
  std::map<std::string, BondedTable> bonded_tables;  ///< By table_name.
  int lj_type_count = 0;
  std::vector<LennardJones> lj_table;  ///< lj_type_count squared.
  double fudge_qq = 1;
  std::array<Groups, group_kind_count> group_sets;
  std::vector<Formula> formulas;

  const Groups& groups(GroupKind kind) const { return group_sets[static_cast<int>(kind)]; }
  const LennardJones& lj(int type_i, int type_j) const { return lj_table[type_i * lj_type_count + type_j]; }

  bool has_virtual_sites() const {
    return std::ranges::any_of(blocks, [&](const MoleculeBlock& block) {
      return block.count > 0 && std::ranges::any_of(molecule_types[block.type].atoms, &Atom::is_virtual_site);
    });
  }

  int atom_count() const {
    int count = 0;
    for (const auto& block : blocks) count += block.count * static_cast<int>(molecule_types[block.type].atoms.size());
    return count;
  }

  /// Calls visit(const MoleculeType&, AtomId first_atom) for each molecule, in input order.
  template <typename Visit>
  void for_each_molecule(Visit visit) const {
    AtomId first = 0;
    for (const auto& block : blocks) {
      const MoleculeType& type = molecule_types[block.type];
      for (int copy = 0; copy < block.count; ++copy, first += static_cast<int>(type.atoms.size())) visit(type, first);
    }
  }

  /// Calls visit(const Atom&, AtomId) for each atom, in input order.
  template <typename Visit>
  void for_each_atom(Visit visit) const {
    for_each_molecule([&](const MoleculeType& type, AtomId id) {
      for (const Atom& atom : type.atoms) visit(atom, id++);
    });
  }

  /// Calls visit(const Interaction&) for each interaction, with its atoms as AtomIds.
  template <typename Visit>
  void for_each_interaction(Visit visit) const {
    for_each_molecule([&](const MoleculeType& type, AtomId first) {
      for (Interaction interaction : type.interactions) {
        for (int& atom : interaction.atoms) atom += atom < 0 ? 0 : first;
        visit(interaction);
      }
    });
    for (const Interaction& interaction : intermolecular) visit(interaction);
  }
};

}  // namespace octomd
