#include "domain/domain.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "domain/halo.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

std::vector<int> consecutive(int first, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Float4 with_w(Vec3f value, float w) { return {value.x, value.y, value.z, w}; }

}  // namespace

Domain::Domain(Device& device, const System& system, const RunParams* params, const Decomposition& decomposition)
    : peers(device, decomposition.ranks),
      ownership(peers, system, params),
      ledger(peers),
      registry(device, ledger),
      device_(&device),
      atom_count_(system.atom_count()),
      periodic_z_(params == nullptr || params->periodic_z) {
  const double mass_lambda = params != nullptr ? at_initial_lambda(*params, LambdaKind::mass, 0, 1) : 0;
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    if (!ownership.owns(id)) return;
    const double mass = std::lerp(atom.a.mass, atom.b.mass, mass_lambda);
    charges_.push_back(is_perturbed(atom) ? 0.0F : static_cast<float>(atom.a.charge));
    inverse_masses_.push_back(atom.is_virtual_site || mass == 0 ? 0.0F : static_cast<float>(1 / mass));
  });
  velocities = device.allocate<Float4>(owned_count());
  owned_atoms = device.upload(ownership.atoms());
  box = device.allocate<DeviceBox>(1);
  controls = device.allocate<Controls>(1);
  status = device.allocate<Status>(1);
  frame = device.allocate<Vec3f>(std::size_t{3} * owned_count());
  if (peers.is_alone()) {
    slot_of_place = slot_of_atom = cluster_slot_of_atom = device.upload(ownership.atoms());
    allocate_slots(home_slots_ = cluster_slots_ = whole_super_clusters(atom_count_));
    return;
  }
  slot_of_place = device.allocate<int>(owned_count());
  slot_of_atom = device.allocate<int>(atom_count_);
  cluster_slot_of_atom = device.allocate<int>(atom_count_);
  halo_ = std::make_unique<Halo>(*this, decomposition, params->nonbonded.has_mesh());
}

Domain::Domain(Device& device, const System& system, bool periodic_z) : Domain(device, system, nullptr, {}) {
  periodic_z_ = periodic_z;
}

Domain::Domain(Device& device, const System& system, const RunParams& params, const Decomposition& decomposition)
    : Domain(device, system, &params, decomposition) {
  open_corner_ = params.open_corner;
  set_parameters(params);
}

Domain::~Domain() = default;

void Domain::set_parameters(const RunParams& params) {
  Controls values{device_->read(controls)[0].step, params.seed, params.start_time, params.time_step};
  for (int kind = 0; kind < lambda_kind_count; ++kind) {
    values.lambdas[kind] = lambda_ramp(params, static_cast<LambdaKind>(kind));
  }
  device_->write(controls, {values});
  registry.set_parameters(params);
}

void Domain::allocate_slots(int count) {
  positions = forces = {};
  positions = device_->allocate<Float4>(count);
  forces = device_->allocate<Float4>(count);
  atom_of_slot = device_->upload(std::vector(count, -1));
}

void Domain::assign_slots(int home_slots, int cluster_slots, const std::vector<AtomId>& ghosts) {
  home_slots_ = home_slots;
  cluster_slots_ = cluster_slots;
  allocate_slots(whole_super_clusters(cluster_slots + owned_count() + std::ssize(ghosts) + 1));
  std::vector<int> slots(atom_count_, -1);
  device_->write(cluster_slot_of_atom, slots);
  int next = cluster_slots;
  for (const std::vector<AtomId>* atoms : {&ownership.atoms(), &ghosts}) {
    for (const AtomId atom : *atoms) slots[atom] = next++;
  }
  device_->write(slot_of_atom, slots);
  device_->write(slot_of_place, consecutive(cluster_slots, owned_count()));
}

void Domain::set_grid(GridShape grid) {
  grid_ = grid;
  const int columns = grid.columns_x * grid.columns_y;
  rank_of_column = device_->allocate<int>(columns);
  const int slots = slots_for(atom_count_, columns);
  if (!halo_ && slots > slot_count()) allocate_slots(home_slots_ = cluster_slots_ = slots);
}

int Domain::strip_size() const { return halo_ ? halo_->strip_size() : 1; }

void Domain::need(AtomId atom) {
  if (!ownership.owns(atom)) halo_->need(atom);
}

bool Domain::lay_out(double radius) {
  if (halo_) halo_->lay_out(radius);
  return halo_ != nullptr;
}

void Domain::enlarge(int trouble) {
  if (halo_) halo_->enlarge(trouble);
}

Enlargements Domain::enlargements() const { return halo_ ? halo_->enlargements : Enlargements{}; }

void Domain::set_enlargements(Enlargements counts) {
  if (halo_) halo_->enlargements = counts;
}

bool Domain::wants_other_borders() { return halo_ && halo_->wants_other_borders(); }

std::vector<Region> Domain::regions() const { return halo_ ? halo_->regions() : std::vector<Region>(1); }

std::vector<std::string> Domain::describe() const { return halo_ ? halo_->describe() : std::vector<std::string>(); }

std::vector<std::string> Domain::describe_traffic(std::int64_t steps) const {
  return halo_ ? halo_->describe_traffic(steps) : std::vector<std::string>();
}

void Domain::send_positions(Plan& plan, Step step, double radius) const {
  if (halo_) halo_->send_positions(plan, step, radius);
}

void Domain::return_forces(Plan& plan, const Buffer<Float4>& sums) const {
  if (halo_) halo_->return_forces(plan, sums);
}

Arrivals Domain::arrivals() const {
  return halo_ ? halo_->arrivals() : Arrivals{{}, positions, slot_of_atom, atom_count_};
}

void Domain::set_positions(const std::vector<Vec3f>& values) {
  const int first = halo_ ? cluster_slots_ : 0;
  constexpr auto out = static_cast<float>(filler_position);
  std::vector<Float4> slots(slot_count(), {out, out, out, 0});
  for (int place = 0; const AtomId atom : ownership.atoms()) {
    slots[first + place] = with_w(values[atom], charges_[place]);
    ++place;
  }
  device_->write(positions, slots);
  device_->write(forces, std::vector<Float4>(slot_count()));
  if (halo_) return;

  std::vector<int> identity = ownership.atoms();
  device_->write(slot_of_atom, identity);
  identity.resize(slot_count(), -1);
  device_->write(atom_of_slot, identity);
}

void Domain::set_owned_velocities(const std::vector<Vec3f>& by_place) {
  std::vector<Float4> packed(owned_count());
  for (int place = 0; place < owned_count(); ++place)
    packed[place] = with_w(by_place.empty() ? Vec3f{} : by_place[place], inverse_masses_[place]);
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
  values.reserve(owned_count());
  for (const Float4& v : device_->read(velocities)) values.push_back({v.x, v.y, v.z});
  return values;
}

Box Domain::read_box() const { return to_box(device_->read(box)[0]); }

std::vector<Vec3f> Domain::read_by_slot(const Buffer<Float4>& buffer) const {
  const std::vector<Float4> slots = device_->read(buffer);
  std::vector<Vec3f> values;
  values.reserve(owned_count());
  for (const int slot : device_->read(slot_of_place)) values.push_back({slots[slot].x, slots[slot].y, slots[slot].z});
  return values;
}

std::vector<std::shared_ptr<Memory>> Domain::kept() const {
  auto all = registry.kept();
  all.insert(all.end(), {(halo_ ? halo_->parked() : positions).memory(), velocities.memory()});
  if (!halo_) all.push_back(slot_of_atom.memory());
  all.push_back(box.memory());
  return all;
}

void Domain::before_keeping() const {
  if (halo_) halo_->park();
}

void Domain::after_restoring() const {
  if (halo_) halo_->unpark();
}

void Domain::name_atoms(Status& found) const {
  const auto name = [&](int& place) { place = place < 0 ? place : ownership.atoms()[place]; };
  if (found.trouble == trouble_not_finite || found.trouble == trouble_constraint) name(found.atom);
  if (found.notes.turn.is_set == 0) return;
  name(found.notes.turn.first_atom);
  name(found.notes.turn.second_atom);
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
  plan.launch_items(bookkeeping_kernel("copy_to_frame"), owned_count(), owned_count(), reads(values),
                    reads(slot_of_place), static_cast<int>(by_slot), static_cast<int>(adds), writes(frame), part);
}

void Domain::load_from_frame(Plan& plan) const {
  plan.launch_items(bookkeeping_kernel("load_from_frame"), owned_count(), reads(frame), owned_count(),
                    reads(slot_of_place), writes(positions), writes(velocities));
}

Box to_box(const DeviceBox& box) { return {{{box.xx, 0, 0}, {box.yx, box.yy, 0}, {box.zx, box.zy, box.zz}}}; }

}  // namespace octomd
