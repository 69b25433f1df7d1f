#include "domain/domain.h"

#include <cmath>
#include <numeric>

#include "model/perturbation.h"

namespace octomd {

Domain::Domain(Device& device, const System& system, bool periodic_z, double mass_lambda)
    : ledger(device), device_(&device), owned_count_(system.atom_count()), periodic_z_(periodic_z) {
  system.for_each_atom([&](const Atom& atom, AtomId) {
    const double mass = std::lerp(atom.a.mass, atom.b.mass, mass_lambda);
    charges_.push_back(is_perturbed(atom) ? 0.0F : static_cast<float>(atom.a.charge));
    inverse_masses_.push_back(atom.is_virtual_site || mass == 0 ? 0.0F : static_cast<float>(1 / mass));
  });
  velocities = device.allocate<Float4>(owned_count_);
  slot_of_atom = device.allocate<int>(owned_count_);
  box = device.allocate<DeviceBox>(1);
  batch_start = device.allocate<std::int64_t>(1);
  status = device.allocate<Status>(1);
  frame = device.allocate<Vec3f>(std::size_t{3} * owned_count_);
  reserve_slots(owned_count_);
}

Domain::Domain(Device& device, const System& system, const RunParams& params)
    : Domain(device, system, params.periodic_z, at_initial_lambda(params, LambdaKind::mass, 0, 1)) {}

void Domain::reserve_slots(int count) {
  const int slots = (count + super_cluster_size - 1) / super_cluster_size * super_cluster_size;
  if (slots <= slot_count()) return;
  positions = device_->allocate<Float4>(slots);
  forces = device_->allocate<Float4>(slots);
  atom_of_slot = device_->allocate<int>(slots);
}

void Domain::set_positions(const std::vector<Vec3f>& values) {
  std::vector<Float4> slots(slot_count(), {filler_position, filler_position, filler_position, 0});
  for (int atom = 0; atom < owned_count_; ++atom) {
    slots[atom] = {values[atom].x, values[atom].y, values[atom].z, charges_[atom]};
  }
  device_->write(positions, slots);
  device_->write(forces, std::vector<Float4>(slot_count()));

  std::vector<int> identity(owned_count_);
  std::iota(identity.begin(), identity.end(), 0);
  device_->write(slot_of_atom, identity);
  identity.resize(slot_count(), -1);
  device_->write(atom_of_slot, identity);
}

void Domain::set_velocities(const std::vector<Vec3f>& values) {
  std::vector<Float4> packed(owned_count_);
  for (int atom = 0; atom < owned_count_; ++atom) {
    const Vec3f v = values.empty() ? Vec3f{} : values[atom];
    packed[atom] = {v.x, v.y, v.z, inverse_masses_[atom]};
  }
  device_->write(velocities, packed);
}

void Domain::set_box(const Box& value) {
  const Vec3f a = narrow(value[0]);
  const Vec3f b = narrow(value[1]);
  const Vec3f c = narrow(value[2]);
  device_->write(box, {DeviceBox{a.x, b.x, b.y, c.x, c.y, c.z, 1 / a.x, 1 / b.y, periodic_z_ ? 1 / c.z : 0}});
}

std::vector<Vec3f> Domain::read_velocities() const {
  std::vector<Vec3f> values;
  values.reserve(owned_count_);
  for (const Float4& v : device_->read(velocities)) values.push_back({v.x, v.y, v.z});
  return values;
}

Box Domain::read_box() const { return to_box(device_->read(box)[0]); }

std::vector<Vec3f> Domain::read_by_slot(const Buffer<Float4>& buffer) const {
  const std::vector<Float4> slots = device_->read(buffer);
  std::vector<Vec3f> values;
  values.reserve(owned_count_);
  for (const int slot : device_->read(slot_of_atom)) values.push_back({slots[slot].x, slots[slot].y, slots[slot].z});
  return values;
}

std::vector<std::shared_ptr<Memory>> Domain::kept() const {
  auto all = kept_;
  all.insert(all.end(), {positions.memory(), velocities.memory(), slot_of_atom.memory(), box.memory()});
  return all;
}

Kernel& Domain::bookkeeping_kernel(const char* name) const {
  return device_->kernel(
      {.file = "domain/domain.kernel", .name = name, .group_size = device_->properties().group_size(128)});
}

void Domain::clear_forces(Plan& plan) const {
  plan.launch_items(bookkeeping_kernel("clear_forces"), slot_count(), writes(forces), slot_count());
}

void Domain::advance_clock(Plan& plan, int steps) const {
  plan.launch(bookkeeping_kernel("advance_clock"), 1, writes(batch_start), steps);
}

void Domain::copy_box(Plan& plan, const Buffer<DeviceBox>& boxes, int row) const {
  plan.launch(bookkeeping_kernel("copy_box"), 1, reads(box), writes(boxes), row);
}

void Domain::copy_to_frame(Plan& plan, const Buffer<Float4>& values, bool by_slot, int part, bool adds) const {
  plan.launch_items(bookkeeping_kernel("copy_to_frame"), owned_count_, reads(values), reads(slot_of_atom),
                    static_cast<int>(by_slot), static_cast<int>(adds), owned_count_, writes(frame), part);
}

Box to_box(const DeviceBox& box) { return {{{box.xx, 0, 0}, {box.yx, box.yy, 0}, {box.zx, box.zy, box.zz}}}; }

}  // namespace octomd
