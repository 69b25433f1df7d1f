#include "dynamics/com_removal.h"

#include <algorithm>

#include "dynamics/atom_tags.h"

namespace octomd {
namespace {

std::vector<bool> removal_groups(const Groups& groups) {
  std::vector<bool> all(std::max(1, groups.count()), true);
  return all;
}

}  // namespace

ComRemover::ComRemover(Domain& domain, const System& system, const RunParams& params, Buffer<int> tags)
    : domain_(&domain),
      is_angular_(params.com_removal == ComRemoval::angular),
      // Walls push along z, so momentum is not conserved there.
      fixed_axes_(params.walls.count > 0 ? tag_frozen_x << 2 : 0),
      chunks_(domain, system.groups(GroupKind::com_removal), removal_groups(system.groups(GroupKind::com_removal))),
      tags_(std::move(tags)),
      rows_(domain.device().allocate<double>(static_cast<std::size_t>(chunks_.count()) * motion_sums)) {
  // A steady acceleration from rest has moved the group by half of its final velocity times the interval.
  if (params.com_removal == ComRemoval::linear_acceleration_correction) {
    drift_time_ = static_cast<float>(params.com_removal_interval * params.time_step / 2);
  }
}

void ComRemover::add_tasks(Plan& plan, bool is_before_run) const {
  const Domain& domain = *domain_;
  const auto kernel = [&](const char* name) -> Kernel& {
    return domain.device().kernel({.file = "dynamics/com_removal.kernel",
                                   .name = name,
                                   .options = KernelOptions().set("OPT_ANGULAR", is_angular_),
                                   .group_size = domain.device().properties().group_size(is_angular_ ? 128 : 512)});
  };
  const float drift_time = is_before_run ? 0 : drift_time_;
  const Argument slots = reads(used_if(is_angular_ || drift_time != 0, domain.slot_of_place));
  const Argument positions = reads(used_if(is_angular_, domain.positions));
  plan.launch(kernel("measure_motion"), chunks_.count(), reads(chunks_.chunks), reads(chunks_.atoms), slots, positions,
              reads(domain.velocities), writes(rows_));
  domain_->peers.sum(plan, rows_);
  plan.launch(kernel("remove_motion"), chunks_.count(), reads(chunks_.chunks), reads(chunks_.atoms),
              reads(chunks_.first_chunks), reads(rows_), reads(tags_), fixed_axes_, drift_time, slots, positions,
              writes(used_if(drift_time != 0, domain.positions)), writes(domain.velocities));
}

}  // namespace octomd
