#include "model/molecule_links.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace octomd {
namespace {

/// Bonds are surely shorter than half a box; other interactions only join what bonds leave apart.
int trust_rank(InteractionKind kind) {
  using enum InteractionKind;
  if (is_chemical_bond(kind)) return 0;
  return kind >= site_1 && kind <= site_n ? 1 : 2;
}
constexpr int trust_ranks = 3;

/// For each atom, its neighbours in a spanning forest of the molecule.
std::vector<std::vector<int>> spanning_forest(const MoleculeType& type) {
  std::vector<int> parent(type.atoms.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int atom) {
    while (parent[atom] != atom) atom = parent[atom] = parent[parent[atom]];
    return atom;
  };
  std::vector<std::vector<int>> neighbours(type.atoms.size());
  for (int rank = 0; rank < trust_ranks; ++rank) {
    for (const Interaction& interaction : type.interactions) {
      if (trust_rank(interaction.kind) != rank) continue;
      const int first = interaction.atoms[0];
      for (const int other : interaction.atoms) {
        if (other < 0 || root(other) == root(first)) continue;
        parent[root(other)] = root(first);
        neighbours[first].push_back(other);
        neighbours[other].push_back(first);
      }
    }
  }
  return neighbours;
}

}  // namespace

bool is_chemical_bond(InteractionKind kind) {
  using enum InteractionKind;
  constexpr std::array bonds{bond,           g96_bond,   morse,      cubic_bond, fene_bond,
                             tabulated_bond, connection, constraint, settle};
  return std::ranges::find(bonds, kind) != bonds.end();
}

std::vector<MoleculeLink> links_in_order(const MoleculeType& type) {
  const std::vector<std::vector<int>> neighbours = spanning_forest(type);
  std::vector<bool> is_placed(neighbours.size());
  std::vector<MoleculeLink> links;
  const auto place = [&](int anchor) {
    is_placed[anchor] = true;
    for (const int atom : neighbours[anchor]) {
      if (!is_placed[atom]) links.push_back({atom, anchor});
    }
  };
  std::size_t next = 0;
  for (int atom = 0; atom < std::ssize(neighbours); ++atom) {
    if (!is_placed[atom]) place(atom);
    while (next < links.size()) place(links[next++].atom);
  }
  return links;
}

}  // namespace octomd
