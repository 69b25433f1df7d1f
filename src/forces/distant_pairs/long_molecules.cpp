#include "forces/distant_pairs/long_molecules.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <ranges>
#include <span>
#include <utility>

#include "base/units.h"
#include "model/perturbation.h"
#include "pairs/potential.h"

namespace octomd {
namespace {

using Kind = InteractionKind;
constexpr double unbounded = std::numeric_limits<double>::infinity();

/// One copy of a molecule, as the run starts.
struct Specimen {
  const MoleculeType* type;
  std::span<const Vec3f> positions;
  Box box;

  Vec3 link(int from, int to) const { return nearest_image(box, widen(positions[to]) - widen(positions[from])); }
};

/// A length that thermal motion hardly ever takes a bond beyond.
double longest_length(Kind kind, const std::array<double, max_interaction_parameters>& values, double present) {
  const auto stretched = [&](double rest, double stiffness) {
    return std::max(present, rest) + 6 * std::sqrt(300 * units::boltzmann / std::max(stiffness, 0.0));
  };
  switch (kind) {
    case Kind::bond:
    case Kind::cubic_bond:
      return stretched(values[0], values[1]);
    case Kind::g96_bond:
      return stretched(std::sqrt(values[0]), 2 * values[0] * values[1]);
    case Kind::morse:
      return stretched(values[0], 2 * values[1] * values[2] * values[2]);
    case Kind::fene_bond:
    case Kind::constraint:
    case Kind::constraint_unconnected:
      return std::max(present, values[0]);
    default:
      return kind == Kind::settle || kind >= Kind::site_1 ? 1.1 * present : unbounded;
  }
}

/// The bonds of a molecule, and the shortest ways along them.
class BondGraph {
 public:
  BondGraph(const System& system, const Specimen& specimen)
      : edges_(specimen.positions.size()), distances_(edges_.size(), unbounded) {
    for (const auto& [kind, params, atoms] : specimen.type->interactions) {
      const InteractionParams& values = system.interaction_params[params];
      for (const int other : std::span(atoms).subspan(1)) {
        if (other < 0) break;
        const double present = length(specimen.link(atoms[0], other));
        const double most = std::max(longest_length(kind, values.a, present), longest_length(kind, values.b, present));
        if (!(most < unbounded)) break;
        edges_[atoms[0]].emplace_back(most, other);
        edges_[other].emplace_back(most, atoms[0]);
      }
    }
  }

  /// Whether a way of at most `limit` joins the two. Calls for one `from` should follow each other.
  bool joins(int from, int to, double limit) {
    if (std::exchange(from_, from) != from) {
      for (const int atom : std::exchange(reached_, {})) distances_[atom] = unbounded;
      frontier_ = {};
      reach(from, 0);
    }
    while (distances_[to] > limit && !frontier_.empty() && frontier_.top().first <= limit) {
      const auto [distance, atom] = frontier_.top();
      frontier_.pop();
      for (const auto& [step, next] : edges_[atom]) reach(next, distance + step);
    }
    return distances_[to] <= limit;
  }

 private:
  using Way = std::pair<double, int>;

  void reach(int atom, double distance) {
    if (distance >= distances_[atom]) return;
    distances_[atom] = distance;
    reached_.push_back(atom);
    frontier_.emplace(distance, atom);
  }

  std::vector<std::vector<Way>> edges_;
  int from_ = -1;
  std::vector<double> distances_;
  std::vector<int> reached_;
  std::priority_queue<Way, std::vector<Way>, std::greater<>> frontier_;
};

/// In the order of their first atoms.
std::vector<MoleculePair> pairs_of(const MoleculeType& type, const System& system, const NonbondedParams& params) {
  std::vector<MoleculePair> pairs;
  for (int i = 0; i < std::ssize(type.exclusions); ++i) {
    for (const int j : type.exclusions[i]) {
      if (j <= i) continue;
      const Atom &first = type.atoms[i], &second = type.atoms[j];
      const bool is_plain = !is_perturbed(first) && !is_perturbed(second);
      const bool needs_cutoff = is_plain && (params.lj_pme || first.a.charge * second.a.charge != 0);
      const LennardJones& lj = system.lj(first.a.lj_type, second.a.lj_type);
      if (!is_plain || needs_cutoff || lj.c6 != 0 || lj.c12 != 0) pairs.push_back({i, j, needs_cutoff, is_plain});
    }
  }
  for (const auto& [kind, params_index, atoms] : type.interactions) {
    if (kind == Kind::pair_14 || kind == Kind::pair_14_with_charges || kind == Kind::pair_nonbonded) {
      pairs.push_back({std::min(atoms[0], atoms[1]), std::max(atoms[0], atoms[1])});
    }
  }
  std::ranges::stable_sort(pairs, {}, &MoleculePair::first);
  return pairs;
}

/// Whether a ring of its bonds goes round the box.
bool is_periodic(const Specimen& specimen) {
  std::vector<Vec3> whole(specimen.positions.size());
  for (const auto& [atom, anchor] : links_in_order(*specimen.type))
    whole[atom] = whole[anchor] + specimen.link(anchor, atom);
  return std::ranges::any_of(specimen.type->interactions, [&](const Interaction& bond) {
    const int i = bond.atoms[0], j = bond.atoms[1];
    return is_chemical_bond(bond.kind) && length(whole[j] - whole[i] - specimen.link(i, j)) > 1e-3;
  });
}

}  // namespace

LongMolecules::LongMolecules(const System& system, const RunParams& params, const Splitting& splitting,
                             const State& state)
    : system_(&system),
      cutoff_(exclusion_cutoff(params.nonbonded, splitting)),
      types_(system.molecule_types.size()),
      is_periodic_(types_.size()) {
  Box box = state.box;
  // An axis that is not periodic is as one that is very long.
  if (params.open_corner) box = {{{1e6, 0, 0}, {0, 1e6, 0}}};
  if (params.open_corner || !params.periodic_z) box[2] = {0, 0, 1e6};
  // The bound keeps the search for ways short. Beyond it a pair counts as distant, which is never wrong.
  const double image_limit = std::min({box[0].x / 2, box[1].y / 2, box[2].z / 2, 4 * cutoff_});

  std::vector<bool> is_done(types_.size());
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    const auto index = static_cast<int>(&type - system.molecule_types.data());
    if (is_done[index]) return;
    is_done[index] = true;
    const Specimen specimen{&type, std::span(state.positions).subspan(first, type.atoms.size()), box};
    BondGraph graph(system, specimen);
    for (const MoleculePair& pair : pairs_of(type, system, params.nonbonded)) {
      const double limit = close_share * (pair.needs_cutoff ? cutoff_ : image_limit);
      (graph.joins(pair.first, pair.second, limit) ? types_[index].close : types_[index].distant).push_back(pair);
    }
    is_periodic_[index] = is_periodic(specimen);
    choose_links(index);
  });
}

void LongMolecules::choose_links(int type) {
  Type& own = types_[type];
  if (own.distant.empty() || is_periodic_[type]) return;
  const MoleculeType& molecule = system_->molecule_types[type];
  std::vector<bool> is_needed(molecule.atoms.size());
  for (const MoleculePair& pair : own.distant) is_needed[pair.first] = is_needed[pair.second] = true;
  own.links = links_in_order(molecule);
  for (const auto& link : std::views::reverse(own.links)) {
    if (is_needed[link.atom]) is_needed[link.anchor] = true;
  }
  std::erase_if(own.links, [&](const MoleculeLink& link) { return !is_needed[link.atom]; });
}

int LongMolecules::type_of(AtomId atom) const {
  const MoleculeBlock* block = system_->blocks.data();
  const auto size = [&] { return block->count * static_cast<int>(system_->molecule_types[block->type].atoms.size()); };
  for (; atom >= size(); ++block) atom -= size();
  return block->type;
}

void LongMolecules::widen(int type) {
  Type& own = types_[type];
  own.distant.insert(own.distant.end(), own.close.begin(), own.close.end());
  own.close.clear();
  widened_.push_back(type);
  choose_links(type);
}

}  // namespace octomd
