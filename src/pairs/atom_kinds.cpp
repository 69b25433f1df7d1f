#include "pairs/atom_kinds.h"

#include <map>
#include <set>

#include "model/perturbation.h"
#include "pairs/layout.h"

namespace octomd {

AtomKinds::AtomKinds(const System& system) : system_types{-1} {
  std::set<int> used;
  for (const MoleculeBlock& block : system.blocks) {
    for (const Atom& atom : system.molecule_types[block.type].atoms) used.insert(atom.a.lj_type);
  }

  std::map<std::vector<double>, int> type_of_row{{std::vector<double>(2 * used.size()), 0}};
  std::vector<int> merged(system.lj_type_count);
  for (const int type : used) {
    std::vector<double> row;
    for (const int other : used) row.insert(row.end(), {system.lj(type, other).c6, system.lj(type, other).c12});
    const auto [place, is_new] = type_of_row.try_emplace(std::move(row), type_count());
    if (is_new) system_types.push_back(type);
    merged[type] = place->second;
  }

  const Groups& groups = system.groups(GroupKind::energy);
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    of_atom.push_back((is_perturbed(atom) ? 0 : merged[atom.a.lj_type]) | (groups.of(id) << kind_type_bits));
  });
}

LennardJones AtomKinds::lj(const System& system, int type_i, int type_j) const {
  return type_i == 0 || type_j == 0 ? LennardJones{} : system.lj(system_types[type_i], system_types[type_j]);
}

}  // namespace octomd
