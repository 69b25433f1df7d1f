#include "domain/domain.h"

#include <cmath>
#include <numeric>

#include "model/perturbation.h"

namespace octomd {
namespace {

std::vector<AtomId> all_atoms(int count) {
  std::vector<AtomId> atoms(count);
  std::iota(atoms.begin(), atoms.end(), 0);
  return atoms;
}

Float4 with_w(Vec3f value, float w) { return {value.x, value.y, value.z, w}; }

}  // namespace

Domain::Domain(Device& device, const System& system, bool periodic_z, double mass_lambda, Communicator* ranks)
    : peers(device, ranks), ledger(peers), registry(device, ledger), device_(&device), periodic_z_(periodic_z) {
  system.for_each_atom([&](const Atom& atom, AtomId) {
    const double mass = std::lerp(atom.a.mass, atom.b.mass, mass_lambda);
    charges_.push_back(is_perturbed(atom) ? 0.0F : static_cast<float>(atom.a.charge));
    inverse_masses_.push_back(atom.is_virtual_site || mass == 0 ? 0.0F : static_cast<float>(1 / mass));
  });
  velocities = device.allocate<Float4>(atom_count());
  slot_of_atom = device.upload(std::vector<int>(atom_count(), -1));
  box = device.allocate<DeviceBox>(1);
  controls = device.allocate<Controls>(1);
  status = device.allocate<Status>(1);
  frame = device.allocate<Vec3f>(std::size_t{3} * atom_count());
  if (!peers.is_alone()) return;
  places_ = {{{0, atom_count()}, {atom_count(), atom_count()}, {atom_count(), atom_count()}}};
  local_atoms = device.upload(all_atoms(atom_count()));
  reserve_slots(atom_count());
}

Domain::Domain(Device& device, const System& system, const RunParams& params, Communicator* ranks)
    : Domain(device, system, params.periodic_z, at_initial_lambda(params, LambdaKind::mass, 0, 1), ranks) {
  open_corner_ = params.open_corner;
  set_parameters(params);
}

void Domain::set_parameters(const RunParams& params) {
  Controls values{device_->read(controls)[0].step, params.seed, params.start_time, params.time_step};
  for (int kind = 0; kind < lambda_kind_count; ++kind) {
    values.lambdas[kind] = lambda_ramp(params, static_cast<LambdaKind>(kind));
  }
  device_->write(controls, {values});
  registry.set_parameters(params);
}

void Domain::reserve_slots(int count) {
  const int slots = (count + super_cluster_size - 1) / super_cluster_size * super_cluster_size;
  if (slots <= slot_count()) return;
  positions = device_->allocate<Float4>(slots);
  forces = device_->allocate<Float4>(slots);
  atom_of_slot = device_->allocate<int>(slots);
  if (peers.is_alone()) set_slots(Part::owned, {0, slots});
}

void Domain::set_local_atoms(const std::vector<AtomId>& atoms, const std::vector<Particle>& owned, int halo_count,
                             int spare_slots) {
  Plan plan;
  plan.launch_items(bookkeeping_kernel("line_up"), local_count(), reads(local_atoms), 0, local_count(), -1,
                    writes(slot_of_atom));
  const auto owned_end = static_cast<int>(owned.size());
  const auto count = static_cast<int>(atoms.size());
  places_ = {{{0, owned_end}, {owned_end, owned_end + halo_count}, {owned_end + halo_count, count}}};
  local_atoms = device_->upload(atoms);
  if (count + spare_slots > slot_count()) reserve_slots(count + count / 8 + spare_slots);
  plan.launch_items(bookkeeping_kernel("load_particles"), owned_end, reads(local_atoms), owned_end,
                    reads(device_->upload(owned)), writes(slot_of_atom), writes(positions), writes(velocities));
  device_->run(std::move(plan));
}

void Domain::line_up(Part part) {
  const int first_slot = slots_[static_cast<int>(part) - 1].end;
  const int count = local_count() - places(part).first;
  set_slots(part, {first_slot, first_slot + places(part).size()});
  Plan plan;
  plan.launch_items(bookkeeping_kernel("line_up"), count, reads(local_atoms), places(part).first, count, first_slot,
                    writes(slot_of_atom));
  device_->run(std::move(plan));
}

Particle Domain::particle(AtomId atom, const State& state) const {
  return {with_w(state.positions[atom], charges_[atom]),
          with_w(state.velocities.empty() ? Vec3f{} : state.velocities[atom], inverse_masses_[atom])};
}

std::vector<Particle> Domain::read_particles() const {
  const Buffer<Particle> particles = device_->allocate<Particle>(owned_count());
  Plan plan;
  plan.launch_items(bookkeeping_kernel("store_particles"), owned_count(), reads(local_atoms), owned_count(),
                    reads(slot_of_atom), reads(positions), reads(velocities), writes(particles));
  device_->run(std::move(plan));
  return device_->read(particles);
}

void Domain::set_positions(const std::vector<Vec3f>& values) {
  std::vector<Float4> slots(slot_count(), {filler_position, filler_position, filler_position, 0});
  for (int atom = 0; atom < atom_count(); ++atom) slots[atom] = with_w(values[atom], charges_[atom]);
  device_->write(positions, slots);
  device_->write(forces, std::vector<Float4>(slot_count()));

  std::vector<int> identity = all_atoms(atom_count());
  device_->write(slot_of_atom, identity);
  identity.resize(slot_count(), -1);
  device_->write(atom_of_slot, identity);
}

void Domain::set_velocities(const std::vector<Vec3f>& values) {
  std::vector<Float4> packed(atom_count());
  for (int atom = 0; atom < atom_count(); ++atom) {
    packed[atom] = with_w(values.empty() ? Vec3f{} : values[atom], inverse_masses_[atom]);
  }
  device_->write(velocities, packed);
}

void Domain::set_box(const Box& value) {
  const Vec3f a = narrow(value[0]);
  const Vec3f b = narrow(value[1]);
  const Vec3f c = narrow(value[2]);
  const Vec3f inverse = open_corner_ ? Vec3f{} : Vec3f{1 / a.x, 1 / b.y, periodic_z_ ? 1 / c.z : 0};
  const Vec3f corner = narrow(open_corner_.value_or(Vec3{}));
  device_->write(
      box, {DeviceBox{a.x, b.x, b.y, c.x, c.y, c.z, inverse.x, inverse.y, inverse.z, corner.x, corner.y, corner.z}});
}

std::vector<Vec3f> Domain::read_velocities() const {
  std::vector<Vec3f> values;
  values.reserve(atom_count());
  for (const Float4& v : device_->read(velocities)) values.push_back({v.x, v.y, v.z});
  return values;
}

Box Domain::read_box() const { return to_box(device_->read(box)[0]); }

std::vector<Vec3f> Domain::read_by_slot(const Buffer<Float4>& buffer) const {
  const std::vector<Float4> slots = device_->read(buffer);
  std::vector<Vec3f> values;
  values.reserve(atom_count());
  for (const int slot : device_->read(slot_of_atom)) {
    values.push_back(slot < 0 ? Vec3f{} : Vec3f{slots[slot].x, slots[slot].y, slots[slot].z});
  }
  return values;
}

std::vector<std::shared_ptr<Memory>> Domain::kept() const {
  auto all = registry.kept();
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

void Domain::close_ledger(Plan& plan, const Buffer<double>& records, int row) const {
  plan.launch_items(bookkeeping_kernel("close_ledger"), ledger.size(), writes(ledger.sums()), ledger.size(),
                    writes(records), row, reads(controls));
}

void Domain::end_piece(Plan& plan, int steps, int rows) const {
  plan.launch(bookkeeping_kernel("end_piece"), 1, writes(controls), steps, rows, writes(status));
}

void Domain::end_batch(Plan& plan, int steps) const {
  plan.launch(bookkeeping_kernel("end_batch"), 1, writes(controls), steps, writes(status));
}

void Domain::copy_box(Plan& plan, const Buffer<DeviceBox>& boxes, int row) const {
  plan.launch(bookkeeping_kernel("copy_box"), 1, reads(box), writes(boxes), row, reads(controls));
}

void Domain::copy_to_frame(Plan& plan, const Buffer<Float4>& values, bool by_slot, int part, bool adds) const {
  plan.launch_items(bookkeeping_kernel("copy_to_frame"), owned_count(), reads(local_atoms), owned_count(),
                    reads(values), reads(slot_of_atom), static_cast<int>(by_slot), static_cast<int>(adds), atom_count(),
                    writes(frame), part);
}

void Domain::load_from_frame(Plan& plan) const {
  plan.launch_items(bookkeeping_kernel("load_from_frame"), atom_count(), reads(frame), atom_count(),
                    reads(slot_of_atom), writes(positions), writes(velocities));
}

Box to_box(const DeviceBox& box) { return {{{box.xx, 0, 0}, {box.yx, box.yy, 0}, {box.zx, box.zy, box.zz}}}; }

}  // namespace octomd
