#include "domain/atom_transfer.h"

#include <algorithm>
#include <utility>

namespace octomd {

AtomTransfer::AtomTransfer(const Domain& domain, std::function<void(Plan&)> place_sites)
    : domain_(&domain),
      place_sites_(std::move(place_sites)),
      atoms_(domain.device().allocate_pinned(bytes())),
      box_(domain.device().allocate_pinned(sizeof(DeviceBox))) {}

void AtomTransfer::read(State& state) {
  Device& device = domain_->device();
  to_frame_.run(device, [&](Plan& plan) {
    place_sites_(plan);
    domain_->copy_positions_to_frame(plan);
    domain_->copy_velocities_to_frame(plan);
  });
  device.queue_read(*domain_->frame.memory(), *atoms_, bytes());
  device.queue_read(*domain_->box.memory(), *box_, sizeof(DeviceBox));
  device.finish();
  const std::ptrdiff_t count = domain_->atom_count();
  const Vec3f* atoms = atoms_->as<Vec3f>();
  state.positions.assign(atoms, atoms + count);
  state.velocities.assign(atoms + count, atoms + 2 * count);
  state.box = to_box(*box_->as<DeviceBox>());
}

void AtomTransfer::write(const State& state) {
  Device& device = domain_->device();
  device.finish();  // An earlier copy may still be reading the host's memory.
  Vec3f* velocities = std::ranges::copy(state.positions, atoms_->as<Vec3f>()).out;
  std::ranges::copy(state.velocities, velocities);
  if (state.velocities.empty()) std::fill_n(velocities, domain_->atom_count(), Vec3f{});
  device.queue_write(*atoms_, *domain_->frame.memory(), bytes());
  from_frame_.run(device, [&](Plan& plan) { domain_->load_from_frame(plan); });
}

}  // namespace octomd
