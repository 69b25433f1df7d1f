#include "engine/snapshot.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace octomd {

namespace {

using Memories = std::vector<std::shared_ptr<Memory>>;

/// The CPU has no launches to save, and copies faster by itself.
class PlainCopies final : public Executable {
 public:
  PlainCopies(Device& device, Memories from, Memories to)
      : device_(&device), from_(std::move(from)), to_(std::move(to)) {}

  void run() override {
    for (std::size_t k = 0; k < from_.size(); ++k) device_->queue_copy(*from_[k], *to_[k], from_[k]->bytes());
  }

 private:
  Device* device_;
  Memories from_, to_;
};

std::unique_ptr<Executable> prepare_copies(Device& device, const Memories& from, const Memories& to) {
  if (device.is_cpu()) return std::make_unique<PlainCopies>(device, from, to);
  Kernel& kernel = device.kernel(
      {.file = "engine/snapshot.kernel", .name = "copy_buffers", .group_size = device.properties().group_size(256)});
  const auto size = [&](std::size_t k) {
    return k < from.size() ? static_cast<int>(from[k]->bytes() / sizeof(int)) : 0;
  };
  const auto source = [&](std::size_t k) { return reads(Buffer<int>(k < from.size() ? from[k] : nullptr, size(k))); };
  const auto copy = [&](std::size_t k) { return writes(Buffer<int>(k < to.size() ? to[k] : nullptr, size(k))); };
  Plan plan;
  for (std::size_t k = 0; k < from.size(); k += 4) {
    const int most = std::max({size(k), size(k + 1), size(k + 2), size(k + 3)});
    plan.launch_items(kernel, std::min(most / 4 + 1, 2048 * device.properties().compute_units), source(k), copy(k),
                      size(k), source(k + 1), copy(k + 1), size(k + 1), source(k + 2), copy(k + 2), size(k + 2),
                      source(k + 3), copy(k + 3), size(k + 3));
  }
  return device.prepare(std::move(plan));
}

}  // namespace

Snapshot::Snapshot(const Domain& domain) : domain_(&domain), device_(&domain.device()) {
  const Memories kept = domain.kept();
  for (const auto& memory : kept) copies_.push_back(device_->allocate_bytes(memory->bytes()));
  taking_ = prepare_copies(*device_, kept, copies_);
  restoring_ = prepare_copies(*device_, copies_, kept);
}

void Snapshot::take() {
  domain_->before_keeping();
  taking_->run();
}

void Snapshot::restore() const {
  restoring_->run();
  domain_->after_restoring();
}

std::vector<std::string> Snapshot::read() const {
  const Peers& peers = domain_->peers;
  std::string bytes;
  std::vector<std::size_t> sizes;
  for (const auto& copy : copies_) {
    bytes.resize(bytes.size() + sizes.emplace_back(copy->bytes()));
    device_->read_bytes(*copy, bytes.data() + bytes.size() - copy->bytes(), copy->bytes());
  }
  const std::vector<std::string> all_bytes = peers.gather(std::move(bytes));
  std::vector<std::string> buffers;
  for (std::size_t rank = 0; const std::vector<std::size_t>& of_rank : peers.gather(std::move(sizes))) {
    for (std::size_t start = 0; const std::size_t size : of_rank)
      buffers.push_back(all_bytes[rank].substr(std::exchange(start, start + size), size));
    ++rank;
  }
  return buffers;
}

bool Snapshot::write(const std::vector<std::string>& buffers) {
  const Peers& peers = domain_->peers;
  const std::vector<std::size_t> counts = peers.all_gather_one(copies_.size());
  if (std::reduce(counts.begin(), counts.end()) != buffers.size()) return false;
  const auto own =
      std::span(buffers).subspan(std::reduce(counts.begin(), counts.begin() + peers.rank()), copies_.size());
  if (peers.any(!std::ranges::equal(own, copies_, {}, &std::string::size, &Memory::bytes))) return false;
  for (std::size_t k = 0; k < copies_.size(); ++k) device_->write_bytes(*copies_[k], own[k].data(), own[k].size());
  return true;
}

}  // namespace octomd
