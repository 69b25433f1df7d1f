#include "dynamics/constraints/clusters.h"

namespace octomd {

Clusters::Clusters(Domain& domain, const ConstraintPartition& partition, const ConstraintParams& params,
                   Buffer<int> tags)
    : domain_(&domain),
      effort_{params.lincs_order, params.lincs_iterations},
      weights_(domain.device().upload(partition.weights)),
      tags_(std::move(tags)) {
  std::vector<Int4> members;
  std::vector<Float4> shapes;
  const auto add_clusters = [&](const std::vector<ClusterAtoms>& clusters) {
    for (const auto& [atoms, shape] : clusters) {
      members.push_back({atoms[0], atoms[1], atoms[2], atoms[3]});
      shapes.push_back({shape[0], shape[1], shape[2], 0});
    }
    return static_cast<int>(members.size());
  };
  const auto add_atoms = [&](const std::vector<AtomId>& atoms) {
    for (const AtomId atom : atoms) members.push_back({atom, -1, -1, -1});
    return static_cast<int>(members.size());
  };
  ranges_.stars_end = add_clusters(partition.stars);
  ranges_.waters_end = add_clusters(partition.waters);
  ranges_.lone_end = add_atoms(partition.lone_atoms);
  ranges_.count = add_atoms(partition.network_atoms);

  members_ = domain_->device().upload(members);
  shapes_ = domain_->device().upload(shapes);
}

void Clusters::solve(Plan& plan, const Buffer<Float4>& vectors, const ConstraintJob& job,
                     const Buffer<Status>& status) const {
  Device& device = domain_->device();
  Kernel& kernel = device.kernel({.file = "dynamics/constraints/clusters.kernel",
                                  .name = "solve_clusters",
                                  .group_size = device.properties().subgroup_kernel_size(64)});
  plan.launch_items(kernel, ranges_.waters_end, ranges_, effort_, reads(members_), reads(shapes_), reads(weights_),
                    reads(tags_), reads(domain_->slot_of_place), reads(domain_->positions), reads(domain_->box),
                    writes(vectors), job, ledger_for(*domain_, job), adds_to(status));
}

}  // namespace octomd
