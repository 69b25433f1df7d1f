#include "dynamics/slow_growth.h"

#include "dynamics/constraints/clusters.h"
#include "dynamics/constraints/networks.h"

namespace octomd {

SlowGrowth::SlowGrowth(Domain& domain, const System& system, const RunParams& params,
                       const ConstraintSolver& constraints)
    : domain_(&domain),
      constraints_(&constraints),
      is_active_(params.free_energy && params.free_energy->lambda_per_step != 0) {
  if (!params.free_energy) return;
  std::vector<PerturbedMass> masses;
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    if (atom.a.mass != atom.b.mass && !atom.is_virtual_site && domain.ownership.owns(id)) {
      masses.push_back({domain.ownership.place_of(id), static_cast<float>(atom.a.mass),
                        static_cast<float>(atom.b.mass - atom.a.mass)});
    }
  });
  masses_ = domain.device().upload(masses);
}

void SlowGrowth::add_tasks(Plan& plan, int offset) const {
  if (is_active_) follow_lambda(plan, offset);
}

void SlowGrowth::follow_lambda(Plan& plan, int offset) const {
  const auto kernel = [&](const char* name) -> Kernel& {
    Device& device = domain_->device();
    return device.kernel(
        {.file = "dynamics/slow_growth.kernel", .name = name, .group_size = device.properties().group_size(128)});
  };
  const Buffer<float>& weights = constraints_->clusters().weights();
  const int mass_count = static_cast<int>(masses_.size());
  plan.launch_items(kernel("follow_masses"), mass_count, reads(masses_), mass_count, reads(domain_->controls), offset,
                    writes(domain_->velocities), writes(weights));

  const Networks& networks = constraints_->networks();
  const int link_count = static_cast<int>(networks.links().size());
  const int node_count = static_cast<int>(networks.nodes().size());
  plan.launch_items(kernel("follow_networks"), std::max(link_count, node_count), writes(networks.links()), link_count,
                    writes(networks.nodes()), node_count, writes(networks.couplings()), reads(weights),
                    reads(domain_->controls), offset + 1);
}

}  // namespace octomd
