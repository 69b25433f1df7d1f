#include "forces/bonded/arm_watch.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "forces/bonded/kinds.h"

namespace octomd {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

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

class ArmWatch final : public ForceTerm {
 public:
  ArmWatch(const Domain& domain, const std::vector<Int2>& arms)
      : domain_(&domain), arms_(domain.device().upload(arms)) {}

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    if (!step.search) return;
    const Domain& domain = *domain_;
    Device& device = domain.device();
    Kernel& kernel = device.kernel({.file = "forces/bonded/arm_watch.kernel",
                                    .name = "watch_arms",
                                    .group_size = device.properties().group_size(128)});
    const auto count = static_cast<int>(arms_.size());
    plan.launch_items(kernel, count, reads(arms_), count, reads(domain.positions), reads(domain.slot_of_atom),
                      reads(domain.box), adds_to(domain.status), step.offset);
  }

 private:
  const Domain* domain_;
  Buffer<Int2> arms_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_arm_watch(Domain& domain, const System& system) {
  std::vector<Pairs> of_type;
  of_type.reserve(system.molecule_types.size());
  for (const MoleculeType& type : system.molecule_types) of_type.push_back(arms(type.interactions, system));
  std::vector<Int2> all;
  const auto add = [&](AtomId i, AtomId j) {
    if (!domain.ownership.owns(i)) return;
    domain.need(j);
    all.push_back({i, j});
  };
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (const auto& [i, j] : of_type[&type - system.molecule_types.data()]) add(first + i, first + j);
  });
  for (const auto& [i, j] : arms(system.intermolecular, system)) add(i, j);
  return all.empty() ? nullptr : std::make_unique<ArmWatch>(domain, all);
}

}  // namespace octomd
