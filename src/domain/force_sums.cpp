#include "domain/force_sums.h"

#include <cstdint>
#include <utility>

namespace octomd {

ForceSums::ForceSums(const Domain& domain, Buffer<Float4> forces)
    : device_(&domain.device()), forces_(std::move(forces)), target_(forces_) {
  if (device_->summation() != Summation::exact) return;
  target_ = device_->allocate<Float4>(forces_.size() * exact_force_words * sizeof(std::uint64_t) / sizeof(Float4));
}

void ForceSums::collect(Plan& plan) const {
  if (device_->summation() != Summation::exact) return;
  Kernel& kernel = device_->kernel(
      {.file = "domain/domain.kernel", .name = "collect_forces", .group_size = device_->properties().group_size(128)});
  const auto slots = static_cast<int>(forces_.size());
  plan.launch_items(kernel, slots, writes(target_), writes(forces_), slots);
}

}  // namespace octomd
