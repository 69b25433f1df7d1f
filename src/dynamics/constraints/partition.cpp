#include "dynamics/constraints/partition.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

#include "dynamics/atom_tags.h"
#include "model/joined_atoms.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

struct Water {
  std::array<AtomId, 3> atoms;
  double oxygen_hydrogen, hydrogen_hydrogen;
};

struct Listed {
  std::vector<Constraint> constraints;
  std::vector<Water> waters;
};

Listed list_constraints(const System& system, const RunParams& params) {
  const double lambda = at_initial_lambda(params, LambdaKind::bonded, 0, 1);
  Listed listed;
  system.for_each_interaction([&](const Interaction& interaction) {
    const auto& atoms = interaction.atoms;
    if (interaction.kind == InteractionKind::settle) {
      const auto& lengths = system.interaction_params[interaction.params].a;
      listed.waters.push_back({{atoms[0], atoms[1], atoms[2]}, lengths[0], lengths[1]});
    } else if (interaction.kind == InteractionKind::constraint ||
               interaction.kind == InteractionKind::constraint_unconnected) {
      const double a = system.interaction_params[interaction.params].a[0];
      const double b = system.interaction_params[interaction.params].b[0];
      listed.constraints.push_back({atoms[0], atoms[1], std::lerp(a, b, lambda), a, b});
    }
  });
  return listed;
}

std::vector<float> constraint_weights(const System& system, const RunParams& params, const std::vector<int>& tags) {
  const bool equal = params.traits().minimises;
  const double lambda = at_initial_lambda(params, LambdaKind::mass, 0, 1);
  std::vector<float> weights(tags.size());
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    if (atom.is_virtual_site || (tags[id] & tag_frozen_everywhere) == tag_frozen_everywhere) return;
    const double mass = std::lerp(atom.a.mass, atom.b.mass, lambda);
    if (mass > 0) weights[id] = equal ? 1.0F : static_cast<float>(1 / mass);
  });
  return weights;
}

// SETTLE needs a molecule on its own, with two hydrogens that yield equally. Any other becomes three constraints.
void take_waters(Listed& listed, ConstraintPartition& partition) {
  std::vector<int> uses(partition.weights.size());
  for (const Constraint& constraint : listed.constraints) ++uses[constraint.first], ++uses[constraint.second];
  for (const Water& water : listed.waters) {
    for (const AtomId atom : water.atoms) ++uses[atom];
  }
  for (const Water& water : listed.waters) {
    const auto [oxygen, first, second] = water.atoms;
    const float weight = partition.weights[first];
    if (uses[oxygen] + uses[first] + uses[second] == 3 && weight > 0 && weight == partition.weights[second]) {
      const double half_base = water.hydrogen_hydrogen / 2;
      const double height = std::sqrt(water.oxygen_hydrogen * water.oxygen_hydrogen - half_base * half_base);
      partition.waters.push_back(
          {{oxygen, first, second, -1}, {static_cast<float>(half_base), static_cast<float>(height), 0}});
    } else {
      listed.constraints.push_back({oxygen, first, water.oxygen_hydrogen});
      listed.constraints.push_back({oxygen, second, water.oxygen_hydrogen});
      listed.constraints.push_back({first, second, water.hydrogen_hydrogen});
    }
  }
}

bool take_star(std::span<const Constraint> joined, std::vector<ClusterAtoms>& stars) {
  // Only the solver of networks knows of lengths that depend on lambda.
  const auto is_perturbed = [](const Constraint& constraint) { return constraint.length_a != constraint.length_b; };
  if (joined.size() > 3 || std::ranges::any_of(joined, is_perturbed)) return false;
  for (const AtomId centre : {joined[0].first, joined[0].second}) {
    ClusterAtoms star;
    star.atoms[0] = centre;
    std::size_t partners = 0;
    for (const Constraint& constraint : joined) {
      const AtomId partner = constraint.first == centre ? constraint.second : constraint.first;
      const bool touches_centre = constraint.first == centre || constraint.second == centre;
      if (!touches_centre || std::ranges::count(star.atoms, partner) > 0) break;
      star.shape[partners] = static_cast<float>(constraint.length);
      star.atoms[++partners] = partner;
    }
    if (partners == joined.size()) {
      stars.push_back(star);
      return true;
    }
  }
  return false;
}

void take_stars_and_networks(std::vector<Constraint>& constraints, bool allow_stars, ConstraintPartition& partition) {
  JoinedAtoms joined(partition.weights.size());
  for (const Constraint& constraint : constraints) joined.join(constraint.first, constraint.second);
  const std::vector<AtomId> roots = std::move(joined).lowest_of_each();
  const auto root_of = [&](const Constraint& constraint) { return roots[constraint.first]; };
  std::ranges::stable_sort(constraints, {}, root_of);
  for (auto begin = constraints.begin(), end = begin; begin != constraints.end(); begin = end) {
    while (end != constraints.end() && root_of(*end) == root_of(*begin)) ++end;
    if (allow_stars && take_star({begin, end}, partition.stars)) continue;
    partition.links.insert(partition.links.end(), begin, end);
    partition.network_ends.push_back(static_cast<int>(partition.links.size()));
  }
}

void take_single_atoms(const System& system, ConstraintPartition& partition) {
  enum class Place : std::uint8_t { alone, cluster, network };
  std::vector<Place> places(partition.weights.size(), Place::alone);
  for (const auto* clusters : {&partition.stars, &partition.waters}) {
    for (const ClusterAtoms& cluster : *clusters) {
      for (const AtomId atom : cluster.atoms) {
        if (atom >= 0) places[atom] = Place::cluster;
      }
    }
  }
  for (const Constraint& link : partition.links) places[link.first] = places[link.second] = Place::network;
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    if (places[id] == Place::network) partition.network_atoms.push_back(id);
    if (places[id] == Place::alone && !atom.is_virtual_site) partition.lone_atoms.push_back(id);
  });
}

}  // namespace

ConstraintPartition partition_constraints(const System& system, const RunParams& params, const std::vector<int>& tags) {
  ConstraintPartition partition;
  partition.weights = constraint_weights(system, params, tags);
  Listed listed = list_constraints(system, params);
  take_waters(listed, partition);
  std::erase_if(listed.constraints, [&](const Constraint& constraint) {
    return partition.weights[constraint.first] + partition.weights[constraint.second] == 0;
  });
  partition.general_count = static_cast<int>(listed.constraints.size());
  take_stars_and_networks(listed.constraints, !params.constraints.shake, partition);
  take_single_atoms(system, partition);
  return partition;
}

ConstraintPartition owned_part(const ConstraintPartition& whole, const Ownership& ownership) {
  const auto owns = [&](AtomId atom) { return ownership.owns(atom); };
  const auto centre = [](const ClusterAtoms& cluster) { return cluster.atoms[0]; };
  ConstraintPartition part{.weights = ownership.by_place(whole.weights)};
  std::ranges::copy_if(whole.stars, std::back_inserter(part.stars), owns, centre);
  std::ranges::copy_if(whole.waters, std::back_inserter(part.waters), owns, centre);
  std::ranges::copy_if(whole.lone_atoms, std::back_inserter(part.lone_atoms), owns);
  std::ranges::copy_if(whole.network_atoms, std::back_inserter(part.network_atoms), owns);
  for (int begin = 0; const int end : whole.network_ends) {
    if (owns(whole.links[begin].first)) {
      part.links.insert(part.links.end(), whole.links.begin() + begin, whole.links.begin() + end);
      part.network_ends.push_back(static_cast<int>(part.links.size()));
    }
    begin = end;
  }

  const auto renumber = [&](AtomId& atom) { atom = atom < 0 ? atom : ownership.place_of(atom); };
  for (auto* clusters : {&part.stars, &part.waters}) {
    for (ClusterAtoms& cluster : *clusters) std::ranges::for_each(cluster.atoms, renumber);
  }
  for (auto* atoms : {&part.lone_atoms, &part.network_atoms}) std::ranges::for_each(*atoms, renumber);
  for (Constraint& link : part.links) {
    renumber(link.first);
    renumber(link.second);
  }
  return part;
}

}  // namespace octomd
