#include "forces/pme/dipole_correction.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "base/units.h"
#include "forces/pme/mesh_settings.h"
#include "model/molecule_links.h"

namespace octomd {

DipoleCorrection::DipoleCorrection(Domain& domain, const System& system, const RunParams& params,
                                   const std::vector<float>& charges, Pass pass, int dipole_entry)
    : domain_(&domain), pass_(std::move(pass)), dipole_entry_(dipole_entry) {
  std::vector<std::vector<MoleculeLink>> links_of_type;
  links_of_type.reserve(system.molecule_types.size());
  for (const MoleculeType& type : system.molecule_types) {
    // From the leaves to the root, so that each branch is complete before it is added to its anchor's.
    std::ranges::reverse(links_of_type.emplace_back(links_in_order(type)));
  }

  std::vector<int> anchors(charges.size(), -1);
  std::vector<double> branches(charges.begin(), charges.end());
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (const MoleculeLink link : links_of_type[&type - system.molecule_types.data()]) {
      anchors[first + link.atom] = first + link.anchor;
      branches[first + link.anchor] += branches[first + link.atom];
    }
  });

  const bool is_slab = params.pme.slab_correction;
  const double dielectric = params.nonbonded.epsilon_r + (is_slab ? 0 : 2 * params.pme.epsilon_surface);
  coefficient_ = 2 * std::numbers::pi * units::coulomb / dielectric;
  net_charge_ = is_slab ? std::accumulate(charges.begin(), charges.end(), 0.0) : 0;
  options_.set("OPT_SLAB", is_slab)
      .set("OPT_PERTURBED", pass_.slope_entry >= 0)
      .set("OPT_Z_STRETCH", z_stretch(params));

  Device& device = domain.device();
  const Ownership& ownership = domain.ownership;
  anchors = ownership.by_place(anchors);
  for (const AtomId anchor : anchors) {
    if (anchor >= 0) domain.need(anchor);
  }
  anchors_ = device.upload(anchors);
  charges_ = device.upload(ownership.by_place(charges));
  branch_charges_ = device.upload(ownership.by_place(std::vector<float>(branches.begin(), branches.end())));
  moments_ = device.allocate<double>(std::size_t{4} * sum_replicas);
  field_ = device.allocate<Float4>(1);
}

void DipoleCorrection::add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const {
  if (!pass_.matters_at(step)) return;
  const Domain& domain = *domain_;
  Device& device = domain.device();
  const auto kernel = [&](const char* name) -> Kernel& {
    return device.kernel({.file = "forces/pme/dipole_correction.kernel",
                          .name = name,
                          .options = options_,
                          .group_size = device.properties().subgroup_kernel_size(128)});
  };
  const int atoms = domain.owned_count();
  plan.launch_items(kernel("sum_dipole"), atoms, reads(domain.positions), reads(domain.slot_of_atom),
                    reads(domain.slot_of_place), atoms, reads(anchors_), reads(branch_charges_), reads(charges_),
                    reads(domain.box), adds_to(moments_));
  domain_->peers.sum(plan, moments_);
  plan.launch(kernel("find_dipole_field"), 1, writes(moments_), reads(domain.box), coefficient_, net_charge_,
              pass_.share_at(step), reads(domain.controls), dipole_entry_, writes(field_),
              adds_to(domain.ledger.common_sums()));
  plan.launch_items(kernel("apply_dipole_field"), atoms, reads(domain.positions), reads(domain.slot_of_place), atoms,
                    reads(charges_), reads(field_), adds_to(forces));
}

}  // namespace octomd
