#include "engine/pair_watch.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "base/text.h"
#include "forces/bonded/kinds.h"
#include "model/atom_labels.h"
#include "model/check.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

/// The free-energy term follows its own exclusions to any distance.
Pairs exclusions_on_a_mesh(const MoleculeType& type, const NonbondedParams& params) {
  Pairs pairs;
  const auto is_on_a_mesh = [&](const Atom& atom) {
    return !is_perturbed(atom) && (params.lj_pme || (params.coulomb == CoulombKind::ewald && atom.a.charge != 0));
  };
  for (int i = 0; i < std::ssize(type.exclusions); ++i) {
    for (const int j : type.exclusions[i]) {
      if (i < j && is_on_a_mesh(type.atoms[i]) && is_on_a_mesh(type.atoms[j])) pairs.emplace_back(i, j);
    }
  }
  return pairs;
}

/// Interactions of two atoms, and perturbed ones, find the shortest image at any distance.
Pairs arms(std::span<const Interaction> interactions, const System& system) {
  Pairs pairs;
  for (const auto& [kind, params, atoms] : interactions) {
    const InteractionParams& values = system.interaction_params[params];
    if (atoms[2] < 0 || values.a != values.b || !bonded::treatment_of(kind)) continue;
    const int stride = kind == InteractionKind::angle_restraint ? 2 : 1;
    for (int n = 1; n < max_interaction_atoms && atoms[n] >= 0; n += stride) {
      pairs.emplace_back(std::minmax(atoms[n - 1], atoms[n]));
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

}  // namespace

PairWatch::PairWatch(const Domain& domain, const System& system, const RunParams& params)
    : domain_(&domain), cutoff_(static_cast<float>(pair_cutoff(params.nonbonded))) {
  std::vector<Int2> pairs;
  const auto add_run = [&](const auto& pairs_of_type, const Pairs& intermolecular) {
    std::vector<Pairs> of_type;
    of_type.reserve(system.molecule_types.size());
    for (const MoleculeType& type : system.molecule_types) of_type.push_back(pairs_of_type(type));
    system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
      for (const auto& [i, j] : of_type[&type - system.molecule_types.data()]) pairs.push_back({first + i, first + j});
    });
    for (const auto& [i, j] : intermolecular) pairs.push_back({i, j});
    return static_cast<int>(pairs.size());
  };
  exclusions_end_ = add_run([&](const auto& type) { return exclusions_on_a_mesh(type, params.nonbonded); }, {});
  add_run([&](const auto& type) { return arms(type.interactions, system); }, arms(system.intermolecular, system));
  if (!pairs.empty()) pairs_ = domain.device().upload(pairs);
}

void PairWatch::add_tasks(Plan& plan, Step step) const {
  if (!step.search || pairs_.size() == 0) return;
  const Domain& domain = *domain_;
  Device& device = domain.device();
  Kernel& kernel = device.kernel(
      {.file = "engine/pair_watch.kernel", .name = "watch_pairs", .group_size = device.properties().group_size(128)});
  const auto count = static_cast<int>(pairs_.size());
  plan.launch_items(kernel, count, reads(pairs_), exclusions_end_, count, cutoff_, reads(domain.positions),
                    reads(domain.slot_of_atom), reads(domain.box), adds_to(domain.status), step.offset);
}

}  // namespace octomd
