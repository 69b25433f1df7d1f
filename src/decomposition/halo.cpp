#include "decomposition/halo.h"

namespace octomd {
namespace {

constexpr int floats_per_atom = sizeof(Float4) / sizeof(float);

std::vector<int> floats_for(const AtomsByRank& atoms) {
  std::vector<int> counts;
  counts.reserve(atoms.size());
  for (const std::vector<AtomId>& part : atoms) counts.push_back(floats_per_atom * static_cast<int>(part.size()));
  return counts;
}

}  // namespace

Halo::Halo(Domain& domain)
    : domain_(&domain),
      positions_(domain.peers, Mail::positions),
      forces_(domain.peers, Mail::forces),
      slow_forces_(domain.peers, Mail::slow_forces) {}

void Halo::set_atoms(const AtomsByRank& exports, const AtomsByRank& imports) {
  const auto side_of = [&](const AtomsByRank& atoms) {
    std::vector<AtomId> all;
    for (const std::vector<AtomId>& part : atoms) all.insert(all.end(), part.begin(), part.end());
    Device& device = domain_->device();
    return Side{static_cast<int>(all.size()), device.upload(all), device.allocate<int>(all.size())};
  };
  exports_ = side_of(exports);
  imports_ = side_of(imports);
  positions_.resize(floats_for(exports), floats_for(imports));
  for (Mailbox* mailbox : {&forces_, &slow_forces_}) mailbox->resize(floats_for(imports), floats_for(exports));
}

Kernel& Halo::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel(
      {.file = "decomposition/halo.kernel", .name = name, .group_size = device.properties().group_size(128)});
}

void Halo::find_slots() {
  Plan plan;
  for (const Side* side : {&exports_, &imports_}) {
    plan.launch_items(kernel("find_slots"), side->count, reads(side->atoms), side->count, reads(domain_->slot_of_atom),
                      writes(side->slots));
  }
  domain_->device().run(std::move(plan));
}

void Halo::send_positions(Plan& plan) {
  plan.launch_items(kernel("pack_positions"), exports_.count, reads(exports_.slots), exports_.count,
                    reads(domain_->positions), writes(positions_.outbox()));
  positions_.send(plan);
}

void Halo::receive_positions(Plan& plan) {
  const Buffer<float>& inbox = positions_.receive(plan);
  plan.launch_items(kernel("unpack_positions"), imports_.count, reads(imports_.slots), imports_.count, reads(inbox),
                    writes(domain_->positions));
}

Mailbox& Halo::mailbox_for(const Buffer<Float4>& forces) {
  return forces.memory() == domain_->forces.memory() ? forces_ : slow_forces_;
}

void Halo::send_forces(Plan& plan, const Buffer<Float4>& forces) {
  Mailbox& mailbox = mailbox_for(forces);
  plan.launch_items(kernel("pack_forces"), imports_.count, reads(imports_.slots), imports_.count,
                    writes_from(forces, domain_->slots(Part::owned).end), writes(mailbox.outbox()));
  mailbox.send(plan);
}

void Halo::receive_forces(Plan& plan, const Buffer<Float4>& forces) {
  const Buffer<float>& inbox = mailbox_for(forces).receive(plan);
  plan.launch_items(kernel("unpack_forces"), exports_.count, reads(exports_.slots), exports_.count, reads(inbox),
                    adds_to(forces));
}

}  // namespace octomd
