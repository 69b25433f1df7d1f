#include "testing/dynamics_rig.h"

#include <stdexcept>

#include "model/perturbation.h"

namespace octomd::testing {

DynamicsRig::DynamicsRig() {
  state.box = {{{3, 0, 0}, {0.8, 3.1, 0}, {-0.9, 1.1, 2.9}}};
  params.constraints = {.lincs_order = 30, .lincs_iterations = 3, .constrain_start = false};
}

void DynamicsRig::add_lone_atoms(int count) { add_molecules(count, {40}, {{}}, {}); }

void DynamicsRig::add_waters(int count) {
  add_molecules(count, {16, 1, 1}, {{}, {0.08, 0.06, 0}, {-0.08, 0.06, 0}}, {{0, 1}, {0, 2}, {1, 2}}, true);
}

void DynamicsRig::add_stars(int count, int partners) {
  std::vector<Vec3> shape{{}, {0.06, 0.06, 0.06}, {0.07, -0.06, -0.06}, {-0.06, 0.07, -0.05}, {-0.06, -0.06, 0.07}};
  std::vector<double> masses{12, 1, 2, 1, 3};
  std::vector<std::pair<int, int>> constraints{{1, 0}, {0, 2}, {3, 0}, {0, 4}};
  shape.resize(partners + 1);
  masses.resize(partners + 1);
  constraints.resize(partners);
  add_molecules(count, masses, shape, constraints);
}

void DynamicsRig::add_triangles(int count) {
  add_molecules(count, {45, 54, 36, 45}, {{}, {0.27, 0, 0}, {0.13, 0.24, 0}, {-0.2, -0.1, 0.1}},
                {{0, 1}, {1, 2}, {2, 0}, {0, 3}});
}

void DynamicsRig::add_chain(int atoms) {
  std::vector<Vec3> shape;
  std::vector<std::pair<int, int>> constraints;
  for (int atom = 0; atom < atoms; ++atom) {
    shape.push_back({0.125 * atom, 0.085 * (atom % 2), 0});
    if (atom > 0) constraints.emplace_back(atom - 1, atom);
  }
  add_molecules(1, std::vector<double>(atoms, 14), shape, constraints);
}

void DynamicsRig::add_molecules(int count, const std::vector<double>& masses, const std::vector<Vec3>& shape,
                                const std::vector<std::pair<int, int>>& constraints, bool is_water) {
  MoleculeType type{.name = "MOL", .residues = {{"MOL", 1}}};
  for (const double mass : masses) type.atoms.push_back({.a = {mass}, .b = {mass}, .name = "A"});
  const auto distance = [&](int first, int second) { return length(shape[first] - shape[second]); };
  const auto add_interaction = [&](Interaction interaction, double first_length, double second_length) {
    interaction.params = static_cast<int>(system.interaction_params.size());
    system.interaction_params.push_back({{first_length, second_length}, {first_length, second_length}});
    type.interactions.push_back(interaction);
  };
  if (is_water) {
    add_interaction({InteractionKind::settle, 0, {0, 1, 2, -1, -1}}, distance(0, 1), distance(1, 2));
  } else {
    for (const auto& [a, b] : constraints) {
      add_interaction({InteractionKind::constraint, 0, {a, b, -1, -1, -1}}, distance(a, b), 0);
    }
  }
  system.blocks.push_back({static_cast<int>(system.molecule_types.size()), count});
  system.molecule_types.push_back(type);

  const Vec3 middle = (state.box[0] + state.box[1] + state.box[2]) / 2.0;
  for (int copy = 0; copy < count; ++copy) {
    const auto first = static_cast<AtomId>(masses_.size());
    for (const auto& [a, b] : constraints) distances.push_back({first + a, first + b, distance(a, b)});
    const auto unit = [](Vec3 a) { return a / length(a); };
    const Vec3 origin = random_.in_box(state.box);
    const Vec3 ex = unit(random_.in_cube(1));
    const Vec3 ey = unit(cross(ex, random_.in_cube(1)));
    for (std::size_t atom = 0; atom < masses.size(); ++atom) {
      const Vec3 position = origin + ex * shape[atom].x + ey * shape[atom].y + cross(ex, ey) * shape[atom].z;
      state.positions.push_back(narrow(middle + nearest_image(state.box, position - middle)));
      state.velocities.push_back(narrow(random_.in_cube(2.7 / std::sqrt(masses[atom]))));
      masses_.push_back(masses[atom]);
    }
  }
}

void DynamicsRig::write_by_slot(const Buffer<Float4>& buffer, const std::vector<Vec3f>& values) {
  std::vector<Float4> slots;
  slots.reserve(values.size());
  for (const Vec3f value : values) slots.push_back({value.x, value.y, value.z, 0.5F});
  domain_->device().write(buffer, {slots.rbegin(), slots.rend()});
}

void DynamicsRig::start(Device& device) {
  if (params.thermostat.groups.empty()) {
    params.thermostat.groups = {{static_cast<double>(3 * masses_.size() - distances.size())}};
  }
  integrator_.reset();
  domain_ = std::make_unique<Domain>(device, system);
  domain_->set_parameters(params);
  std::vector<int> slots(masses_.size());
  for (int slot = domain_->owned_count(); int& place : slots) place = --slot;
  device.write(domain_->slot_of_atom, slots);
  write_by_slot(domain_->positions, state.positions);
  domain_->set_velocities(state.velocities);
  domain_->set_box(state.box);
  integrator_ = make_integrator(*domain_, system, params, no_slow_forces_);
  integrator_->start(state);
}

void DynamicsRig::restart(Device& device) {
  state = {
      state.step, domain_->read_box(), domain_->read_positions(), domain_->read_velocities(), integrator_->coupling(),
      true};
  start(device);
}

std::vector<Frame> DynamicsRig::run(int steps, int energy_interval, const std::vector<Vec3f>& forces) {
  Device& device = domain_->device();
  if (!forces.empty()) write_by_slot(domain_->forces, forces);
  const std::size_t row_size = domain_->ledger.size();
  const Buffer<double> records = device.allocate<double>(steps * row_size);
  Plan plan;
  for (int offset = 0; offset < steps; ++offset) {
    Step step;
    step.offset = offset;
    step.energy = step.virial = is_due(state.step + offset, energy_interval);
    integrator_->classify({state.step + offset}, step);
    integrator_->add_tasks(plan, step);
    if (step.virial) domain_->close_ledger(plan, records, offset);
  }
  domain_->end_batch(plan, steps);
  device.run(std::move(plan));

  const std::vector<double> rows = device.read(records);
  std::vector<Frame> frames;
  for (int offset = 0; offset < steps; ++offset, ++state.step) {
    if (!is_due(state.step, energy_interval)) continue;
    frames.push_back({.place = {state.step}});
    const Record record = Record(rows).subspan(offset * row_size, row_size);
    integrator_->observe(record, 0, frames.back().energies);
    if (!params.free_energy) continue;
    for (const LambdaKind kind : {LambdaKind::mass, LambdaKind::bonded}) {
      frames.back().energies.push_back({derivative_name(kind), "kJ/mol", record[domain_->ledger.lambda_slope(kind)]});
    }
  }
  return frames;
}

std::vector<Vec3f> DynamicsRig::random_vectors(double half_edge) {
  std::vector<Vec3f> vectors(masses_.size());
  for (Vec3f& vector : vectors) vector = narrow(random_.in_cube(half_edge));
  return vectors;
}

double DynamicsRig::kinetic_energy(const std::vector<Vec3f>& velocities) const {
  double total = 0;
  for (std::size_t atom = 0; atom < masses_.size(); ++atom) {
    total += masses_[atom] * dot(widen(velocities[atom]), widen(velocities[atom])) / 2;
  }
  return total;
}

double entry(const Frame& frame, std::string_view name) {
  const double* value = frame.energy(name);
  if (value == nullptr) throw std::out_of_range("no energy entry named " + std::string(name));
  return *value;
}

}  // namespace octomd::testing
