#include "dynamics/fresh_start.h"

#include "base/error.h"
#include "base/text.h"
#include "dynamics/atom_tags.h"
#include "model/atom_labels.h"

namespace octomd {
namespace {

Float4 scaled(Float4 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor, a.w}; }

std::vector<Float4> constrained(Domain& domain, const System& system, const ConstraintSolver& constraints,
                                const std::vector<Float4>& moves) {
  Device& device = domain.device();
  const Buffer<Float4> buffer = device.upload(moves);
  const Buffer<Status> status = device.allocate<Status>(1);
  Plan plan;
  constraints.constrain(plan, buffer, status);
  device.run(std::move(plan));
  if (const Status found = device.read(status)[0]; found.trouble != trouble_none) {
    throw Error(ErrorKind::unstable,
                text("the starting positions and velocities cannot be made to satisfy the constraints at {}",
                     AtomLabels(system).describe(domain.ownership.atoms()[found.atom])),
                "check the structure and the temperature of the velocities, and minimise first");
  }
  return device.read(buffer);
}

void constrain_positions(Domain& domain, const System& system, const ConstraintSolver& constraints) {
  Device& device = domain.device();
  const std::vector<Float4> moves = constrained(domain, system, constraints, std::vector<Float4>(domain.owned_count()));
  const std::vector<int> slots = device.read(domain.slot_of_place);
  std::vector<Float4> positions = device.read(domain.positions);
  for (std::size_t atom = 0; atom < moves.size(); ++atom) {
    Float4& position = positions[slots[atom]];
    position = {position.x + moves[atom].x, position.y + moves[atom].y, position.z + moves[atom].z, position.w};
  }
  device.write(domain.positions, positions);
}

// Half-step velocities are right if they lead here from positions that satisfy the constraints.
void constrain_half_step_velocities(Domain& domain, const System& system, const ConstraintSolver& constraints,
                                    float time_step) {
  std::vector<Float4> values = domain.device().read(domain.velocities);
  for (Float4& value : values) value = scaled(value, -time_step);
  values = constrained(domain, system, constraints, values);
  for (Float4& value : values) value = scaled(value, -1 / time_step);
  domain.device().write(domain.velocities, values);
}

void apply_module_constraints(Domain& domain, int steps_ahead) {
  for (const Registry::Constraint& add_tasks : domain.registry.constraints()) {
    Plan plan;
    add_tasks(plan, {}, steps_ahead);
    domain.device().run(std::move(plan));
  }
}

void stop_frozen_atoms(Domain& domain, const std::vector<int>& tags) {
  std::vector<Vec3f> velocities = domain.read_velocities();
  for (std::size_t atom = 0; atom < tags.size(); ++atom) {
    for (int axis = 0; axis < 3; ++axis) {
      if ((tags[atom] & tag_frozen_x << axis) != 0) velocities[atom][axis] = 0;
    }
  }
  domain.set_owned_velocities(velocities);
}

}  // namespace

void constrain_start(Domain& domain, const System& system, const RunParams& params,
                     const ConstraintSolver& constraints) {
  if (has_frozen_atoms(params)) stop_frozen_atoms(domain, domain.device().read(constraints.tags()));
  const bool has_half_kicks = params.traits().has_half_kicks;
  if (!constraints.empty()) constrain_positions(domain, system, constraints);
  apply_module_constraints(domain, 0);
  if (!constraints.empty() && has_half_kicks) {
    Plan plan;
    constraints.project(plan, domain.velocities);
    domain.device().run(std::move(plan));
  } else if (!constraints.empty()) {
    constrain_half_step_velocities(domain, system, constraints, static_cast<float>(params.time_step));
  }
  if (!has_half_kicks) apply_module_constraints(domain, -1);
}

}  // namespace octomd
