#include "model/connectivity.h"

#include <algorithm>
#include <cmath>

#include "model/interaction_forms.h"

namespace octomd {
namespace {

bool is_spring_bond(InteractionKind kind) {
  using enum InteractionKind;
  return kind == bond || kind == g96_bond || kind == morse || kind == cubic_bond;
}

std::vector<std::vector<AtomId>> bonded_neighbours(const Topology& topology) {
  using enum InteractionKind;
  std::vector<std::vector<AtomId>> neighbours(topology.atom_count());
  const auto join = [&](AtomId i, AtomId j) {
    neighbours[i].push_back(j);
    neighbours[j].push_back(i);
  };
  for (const auto& [kind, atoms, params] : topology.terms()) {
    if (is_spring_bond(kind) || kind == fene_bond || kind == connection || kind == constraint || kind == settle) {
      join(atoms[0], atoms[1]);
    }
    if (kind == settle) join(atoms[0], atoms[2]);
  }
  return neighbours;
}

bool is_hydrogen(const Atom& atom) {
  const std::size_t first = atom.name.find_first_not_of("0123456789");
  return first != std::string::npos && (atom.name[first] == 'H' || atom.name[first] == 'h');
}

}  // namespace

std::vector<std::vector<int>> derive_exclusions(const Topology& topology, int bonds) {
  const std::vector<std::vector<AtomId>> neighbours = bonded_neighbours(topology);
  std::vector<std::vector<int>> exclusions(neighbours.size());
  std::vector<AtomId> reached_from(neighbours.size(), -1);
  for (AtomId start = 0; start < topology.atom_count(); ++start) {
    std::vector<AtomId> reached{start};
    reached_from[start] = start;
    std::size_t next = 0;
    for (int depth = 0; depth < bonds && next < reached.size(); ++depth) {
      for (const std::size_t end = reached.size(); next < end; ++next) {
        for (const AtomId atom : neighbours[reached[next]]) {
          if (std::exchange(reached_from[atom], start) != start) reached.push_back(atom);
        }
      }
    }
    exclusions[start].assign(reached.begin() + 1, reached.end());
  }
  for (const auto& [i, j] : topology.exclusions()) {
    exclusions[i].push_back(j);
    exclusions[j].push_back(i);
  }
  for (std::vector<int>& others : exclusions) {
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
  }
  return exclusions;
}

void constrain_bonds(std::vector<Topology::Term>& terms, const std::vector<Atom>& atoms, ConstrainedBonds which) {
  if (which == ConstrainedBonds::none) return;
  for (Topology::Term& term : terms) {
    if (!is_spring_bond(term.kind)) continue;
    if (which != ConstrainedBonds::all && !is_hydrogen(atoms[term.atoms[0]]) && !is_hydrogen(atoms[term.atoms[1]])) {
      continue;
    }
    const auto length = [&](double stored) {
      return term.kind == InteractionKind::g96_bond ? std::sqrt(stored) : stored;
    };
    term.params = {{length(term.params.a[0])}, {length(term.params.b[0])}};
    term.kind = InteractionKind::constraint;
  }
}

void settle_waters(std::vector<Topology::Term>& terms, const std::vector<Atom>& atoms) {
  std::vector<std::vector<std::size_t>> constraints_of(atoms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (!is_constraint(terms[k].kind)) continue;
    for (int end = 0; end < 2; ++end) constraints_of[terms[k].atoms[end]].push_back(k);
  }
  const auto partner = [&](std::size_t k, AtomId atom) { return terms[k].atoms[terms[k].atoms[0] == atom ? 1 : 0]; };
  const auto is_corner = [&](AtomId atom) {
    const auto is_fixed = [&](std::size_t k) { return terms[k].params.a == terms[k].params.b; };
    return constraints_of[atom].size() == 2 && std::ranges::all_of(constraints_of[atom], is_fixed) &&
           atoms[atom].a.mass == atoms[atom].b.mass;
  };

  std::vector<bool> is_replaced(terms.size());
  std::vector<Topology::Term> result;
  for (AtomId oxygen = 0; oxygen < std::ssize(atoms); ++oxygen) {
    if (!is_corner(oxygen) || is_replaced[constraints_of[oxygen][0]]) continue;
    const std::size_t left = constraints_of[oxygen][0], right = constraints_of[oxygen][1];
    const AtomId first = partner(left, oxygen), second = partner(right, oxygen);
    if (!is_corner(first) || !is_corner(second) || atoms[first].a.mass != atoms[second].a.mass) continue;
    const std::size_t base = constraints_of[first][constraints_of[first][0] == left ? 1 : 0];
    const double leg = terms[left].params.a[0], width = terms[base].params.a[0];
    if (partner(base, first) != second || terms[right].params.a[0] != leg || width >= 2 * leg) continue;
    is_replaced[left] = is_replaced[right] = is_replaced[base] = true;
    result.push_back({InteractionKind::settle, {oxygen, first, second, -1, -1}, {{leg, width}, {leg, width}}});
  }
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (!is_replaced[k]) result.push_back(terms[k]);
  }
  terms = std::move(result);
}

}  // namespace octomd
