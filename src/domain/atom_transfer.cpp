#include "domain/atom_transfer.h"

#include <span>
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
  const std::size_t count = domain_->owned_count();
  const std::span<const Vec3f> atoms(atoms_->as<Vec3f>(), 2 * count);
  state.positions = domain_->ownership.collect(atoms.first(count));
  state.velocities = domain_->ownership.collect(atoms.last(count));
  state.box = to_box(*box_->as<DeviceBox>());
}

void AtomTransfer::write(const State& state) {
  Device& device = domain_->device();
  device.finish();  // An earlier copy may still be reading the host's memory.
  Vec3f* next = atoms_->as<Vec3f>();
  for (const std::vector<Vec3f>* values : {&state.positions, &state.velocities}) {
    for (const AtomId atom : domain_->ownership.atoms()) *next++ = values->empty() ? Vec3f{} : (*values)[atom];
  }
  device.queue_write(*atoms_, *domain_->frame.memory(), bytes());
  from_frame_.run(device, [&](Plan& plan) { domain_->load_from_frame(plan); });
}

}  // namespace octomd
