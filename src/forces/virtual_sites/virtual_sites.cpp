#include "forces/virtual_sites/virtual_sites.h"

namespace octomd {

VirtualSites::VirtualSites(Domain& domain, const sites::SiteTable& table)
    : domain_(&domain),
      ring_count_(table.ring_count),
      sites_(domain.device().upload(table.sites)),
      members_(domain.device().upload(table.members)),
      placement_box_(domain.device().allocate<DeviceBox>(1)) {
  int constructions = 0;
  for (const sites::Site& site : table.sites) constructions |= 1 << site.construction;
  constexpr int linear = 1 << sites::site_in_plane | 1 << sites::site_mean;
  options_.set("OPT_CONSTRUCTIONS", constructions).set("OPT_NONLINEAR", (constructions & ~linear) != 0);
}

Kernel& VirtualSites::kernel(const char* name) const {
  return domain_->device().kernel({.file = "forces/virtual_sites/virtual_sites.kernel",
                                   .name = name,
                                   .options = options_,
                                   .group_size = domain_->device().properties().subgroup_kernel_size(128)});
}

void VirtualSites::add_placement(Plan& plan, Step /*step*/) const {
  plan.launch_items(kernel("place_sites"), ring_count_, reads(sites_), ring_count_, reads(members_),
                    reads(domain_->slot_of_place), reads(domain_->box), writes(placement_box_),
                    writes(domain_->positions));
}

void VirtualSites::add_spreading(Plan& plan, Step step, const Buffer<Float4>& forces) const {
  plan.launch_items(kernel("spread_forces"), ring_count_, reads(sites_), ring_count_, reads(members_),
                    reads(domain_->slot_of_place), reads(domain_->box), reads(domain_->positions), writes(forces),
                    adds_to(domain_->ledger.sums()), static_cast<int>(step.virial || step.energy));
}

void VirtualSites::add_frame_velocities(Plan& plan) const {
  plan.launch_items(kernel("set_frame_velocities"), ring_count_, reads(sites_), ring_count_, reads(members_),
                    reads(placement_box_), writes(domain_->frame), domain_->owned_count());
}

std::unique_ptr<VirtualSites> make_virtual_sites(Domain& domain, const System& system, const RunParams& /*params*/) {
  // Spreading adds to the forces that it reads, so a device cannot order those sums itself.
  const sites::SiteTable table = sites::make_site_table(system, domain.device().summation() == Summation::fixed_order);
  if (table.sites.empty()) return nullptr;
  return std::make_unique<VirtualSites>(domain, sites::owned_rings(table, domain.ownership));
}

}  // namespace octomd
