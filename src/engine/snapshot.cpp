#include "engine/snapshot.h"

#include <algorithm>

namespace octomd {

Snapshot::Snapshot(const Domain& domain) : device_(&domain.device()), kept_(domain.kept()) {
  for (const auto& memory : kept_) copies_.push_back(device_->allocate_bytes(memory->bytes()));
}

void Snapshot::take() {
  for (std::size_t k = 0; k < kept_.size(); ++k) device_->queue_copy(*kept_[k], *copies_[k], kept_[k]->bytes());
}

void Snapshot::restore() const {
  for (std::size_t k = 0; k < kept_.size(); ++k) device_->queue_copy(*copies_[k], *kept_[k], kept_[k]->bytes());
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
