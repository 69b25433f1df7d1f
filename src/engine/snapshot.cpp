#include "engine/snapshot.h"

#include <algorithm>

namespace octomd {

Snapshot::Snapshot(const Domain& domain) : device_(&domain.device()), kept_(domain.kept()) {
  for (const auto& memory : kept_) copies_.push_back(device_->allocate_bytes(memory->bytes()));
}

void Snapshot::copy(Routine& routine, const Memories& from, const Memories& to) const {
  if (device_->is_cpu()) {
    for (std::size_t k = 0; k < from.size(); ++k) device_->queue_copy(*from[k], *to[k], from[k]->bytes());
    return;
  }
  routine.run(*device_, [&](Plan& plan) {
    const DeviceProperties& device = device_->properties();
    Kernel& kernel = device_->kernel(
        {.file = "engine/snapshot.kernel", .name = "copy_buffers", .group_size = device.group_size(256)});
    const auto size = [&](std::size_t k) {
      return k < from.size() ? static_cast<int>(from[k]->bytes() / sizeof(int)) : 0;
    };
    const auto words = [&](const Memories& all, std::size_t k) {
      return Buffer<int>(k < all.size() ? all[k] : nullptr, size(k));
    };
    for (std::size_t k = 0; k < from.size(); k += 4) {
      const int most = std::max({size(k), size(k + 1), size(k + 2), size(k + 3)});
      plan.launch_items(kernel, std::min(most / 4 + 1, 2048 * device.compute_units), reads(words(from, k)),
                        writes(words(to, k)), size(k), reads(words(from, k + 1)), writes(words(to, k + 1)), size(k + 1),
                        reads(words(from, k + 2)), writes(words(to, k + 2)), size(k + 2), reads(words(from, k + 3)),
                        writes(words(to, k + 3)), size(k + 3));
    }
  });
}

std::vector<std::string> Snapshot::read() const {
  std::vector<std::string> buffers;
  for (const auto& copy : copies_) {
    device_->read_bytes(*copy, buffers.emplace_back(copy->bytes(), '\0').data(), copy->bytes());
  }
  return buffers;
}

bool Snapshot::write(const std::vector<std::string>& buffers) {
  if (!std::ranges::equal(buffers, copies_, {}, &std::string::size, &Memory::bytes)) return false;
  for (std::size_t k = 0; k < copies_.size(); ++k)
    device_->write_bytes(*copies_[k], buffers[k].data(), buffers[k].size());
  return true;
}

}  // namespace octomd
