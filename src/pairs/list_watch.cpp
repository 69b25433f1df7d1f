#include "pairs/list_watch.h"

#include "pairs/core_radii.h"

namespace octomd {

ListWatch::ListWatch(const Domain& domain, const PairList& list, const std::vector<float>& core_radii)
    : domain_(&domain),
      list_(&list),
      core_radii_(domain.device().upload(core_radii)),
      search_step_(domain.device().allocate<std::int64_t>(1)),
      farthest_(domain.device().allocate<int>(std::size_t{2} * watched_ages)) {}

Kernel& ListWatch::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel(
      {.file = "pairs/list_watch.kernel", .name = name, .group_size = device.properties().subgroup_kernel_size(256)});
}

void ListWatch::add_tasks(Plan& plan, Step step) {
  const Domain& domain = *domain_;
  const ListSettings& settings = list_->settings();
  const int slots = domain.home_slots();
  if (std::ssize(outer_origins_) < slots) {
    outer_origins_ = domain.device().allocate<Float4>(slots);
    inner_origins_ = domain.device().allocate<Float4>(slots);
  }

  if (step.search && settings.search_interval > 1) {
    // The rows of atoms without LJ may be shorter, which is as if their cores were larger.
    const auto least_inner_core =
        static_cast<float>(settings.lj_excess > 0 ? bare_core_radius + settings.lj_excess / 2 : 0);
    plan.launch_items(kernel("note_origins"), slots, reads(domain.positions), reads(domain.atom_of_slot), slots,
                      reads(core_radii_), least_inner_core, reads(domain.box), writes(outer_origins_),
                      writes(inner_origins_), reads(domain.controls), step.offset, writes(search_step_),
                      writes(farthest_));
  } else if (!step.search && (step.watch || step.ends_batch)) {
    // Even in water, one atom takes over half of the radius now and then, but hardly ever two. Atoms on different ranks
    // cannot be compared, and what two report depends on their order, so such runs hold each to half.
    const float lone_share = domain.peers.size() > 1 || domain.device().is_reproducible() ? 0.5F : 0.6F;
    plan.launch_items(kernel("watch_displacements"), slots, reads(domain.positions), slots, reads(domain.box),
                      reads(outer_origins_), writes(inner_origins_), static_cast<float>(settings.outer_radius),
                      static_cast<float>(settings.inner_radius), lone_share,
                      settings.prune_interval > 0 ? settings.watch_interval() : 0, reads(domain.controls), step.offset,
                      reads(search_step_), writes(farthest_), adds_to(domain.status));
  }
  if (step.ends_batch) {
    plan.launch(kernel("survey"), 1, domain.owned_count(), reads(domain.velocities), reads(list_->outer_counts()),
                slots / cluster_size, adds_to(domain.status));
  }
}

}  // namespace octomd
