#include "forces/host/device_exchange.h"

#include <algorithm>

namespace octomd {

DeviceExchange::DeviceExchange(const Domain& domain, std::span<const AtomId> atoms)
    : domain_(&domain),
      atoms_(domain.device().upload(std::vector(atoms.begin(), atoms.end()))),
      positions_(domain.device().allocate<Vec3f>(atoms.size())),
      forces_(domain.device().allocate<Vec3f>(atoms.size())) {}

Kernel& DeviceExchange::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel(
      {.file = "forces/host/host_forces.kernel", .name = name, .group_size = device.properties().group_size(256)});
}

void DeviceExchange::add_gathering(Plan& plan) const {
  plan.launch_items(kernel("gather_positions"), count(), reads(atoms_), count(), reads(domain_->positions),
                    reads(domain_->slot_of_atom), writes(positions_));
}

std::span<const Vec3f> DeviceExchange::positions() const {
  return {reinterpret_cast<const Vec3f*>(positions_.memory()->address()), positions_.size()};
}

std::shared_ptr<Memory> DeviceExchange::keep(const void* forces) {
  Device& device = domain_->device();
  const auto spare = std::ranges::find(copies_, 1, &std::shared_ptr<Memory>::use_count);
  std::shared_ptr<Memory> copy =
      spare != copies_.end() ? *spare : copies_.emplace_back(device.allocate_bytes(forces_.memory()->bytes()));
  device.queue_import(forces, *copy);
  return copy;
}

void DeviceExchange::load(const Memory& kept) const {
  domain_->device().queue_copy(kept, *forces_.memory(), kept.bytes());
}

void DeviceExchange::add_forces(Plan& plan, const Buffer<Float4>& forces) const {
  plan.launch_items(kernel("scatter_forces"), count(), reads(atoms_), count(), reads(forces_),
                    reads(domain_->slot_of_atom), adds_to(forces));
}

}  // namespace octomd
