#include <gtest/gtest.h>

#include "dynamics/constraints/solver.h"
#include "model/perturbation.h"
#include "testing/dynamics_rig.h"
#include "testing/every_device.h"

namespace octomd {
namespace {

using testing::DynamicsRig;
using testing::entry;
using testing::FixedDistance;

DynamicsRig mixture() {
  DynamicsRig rig;
  rig.add_lone_atoms(10);
  rig.add_waters(70);
  for (int partners = 1; partners <= 4; ++partners) rig.add_stars(20, partners);
  rig.add_triangles(40);
  rig.add_chain(50);
  return rig;
}

Vec3 bond_of(const Box& box, const std::vector<Vec3f>& positions, const FixedDistance& distance) {
  return nearest_image(box, widen(positions[distance.second]) - widen(positions[distance.first]));
}

struct ExactStep {
  std::vector<Vec3> velocities;
  Matrix3 virial{};
};

/// Leap-frog in double precision, with one constraint relaxed at a time until none changes.
ExactStep exact_step(const DynamicsRig& rig, const std::vector<Vec3f>& forces) {
  const double dt = rig.params.time_step;
  ExactStep exact;
  std::vector<Vec3>& v = exact.velocities;
  for (AtomId atom = 0; atom < std::ssize(forces); ++atom) {
    v.push_back(widen(rig.state.velocities[atom]) + widen(forces[atom]) * (dt / rig.mass(atom)));
  }
  for (int sweep = 0; sweep < 200; ++sweep) {
    for (const FixedDistance& distance : rig.distances) {
      const auto [a, b, target] = distance;
      const Vec3 before = bond_of(rig.state.box, rig.state.positions, distance);
      const Vec3 after = before + (v[b] - v[a]) * dt;
      const Vec3 force = before * ((target * target - dot(after, after)) /
                                   (2 * dot(before, after) * dt * dt * (1 / rig.mass(a) + 1 / rig.mass(b))));
      v[b] += force * (dt / rig.mass(b));
      v[a] -= force * (dt / rig.mass(a));
      for (int row = 0; row < 3; ++row) exact.virial[row] -= force * (before[row] / 2);
    }
  }
  return exact;
}

void expect_exact_step(DynamicsRig& rig, Device& device, double velocity_tolerance) {
  const std::vector<Vec3f> forces = rig.random_vectors(800);
  const ExactStep exact = exact_step(rig, forces);
  rig.start(device);
  const Frame frame = rig.run(1, 1, forces)[0];

  const std::vector<Vec3f> positions = rig.domain().read_positions();
  const std::vector<Vec3f> velocities = rig.domain().read_velocities();
  for (std::size_t atom = 0; atom < forces.size(); ++atom) {
    const Vec3 position = widen(rig.state.positions[atom]) + exact.velocities[atom] * rig.params.time_step;
    ASSERT_LT(length(widen(velocities[atom]) - exact.velocities[atom]), velocity_tolerance) << "atom " << atom;
    ASSERT_LT(length(widen(positions[atom]) - position), 1e-6 + velocity_tolerance * rig.params.time_step);
  }
  const double virial_tolerance = 1e-4 * std::abs(trace(exact.virial)) + 1;
  EXPECT_NEAR(entry(frame, "Vir-XX"), exact.virial[0].x, virial_tolerance);
  EXPECT_NEAR(entry(frame, "Vir-ZY"), exact.virial[2].y, virial_tolerance);
}

double worst_length_error(DynamicsRig& rig) {
  const std::vector<Vec3f> positions = rig.domain().read_positions();
  double worst = 0;
  for (const FixedDistance& distance : rig.distances) {
    const double error = std::abs(length(bond_of(rig.state.box, positions, distance)) / distance.length - 1);
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

// Rounding a bond that crosses the box costs 2e-7 nm, which is 1e-4 nm/ps.
constexpr double rounding_of_velocity = 3e-4;

TEST_P(EveryDevice, StepMatchesExactlyConstrainedLeapFrog) {
  DynamicsRig rig = mixture();
  expect_exact_step(rig, device(), rounding_of_velocity);
}

TEST_P(EveryDevice, NetworkTooLargeForOneWorkGroupMatchesExactStep) {
  DynamicsRig rig;
  rig.add_chain(5000);
  rig.add_triangles(3);
  expect_exact_step(rig, device(), rounding_of_velocity);
}

TEST_P(EveryDevice, ShakeMatchesExactStep) {
  DynamicsRig rig = mixture();
  rig.params.constraints.shake = true;
  rig.params.constraints.shake_tolerance = 1e-6;
  expect_exact_step(rig, device(), 2 * rounding_of_velocity);
}

TEST_P(EveryDevice, StepsWithAndWithoutVirialAgree) {
  const auto velocities_after = [](int energy_interval) {
    DynamicsRig rig = mixture();
    Groups& groups = rig.system.group_sets[static_cast<int>(GroupKind::temperature)];
    for (std::size_t atom = 0; atom < rig.state.positions.size(); ++atom) groups.of_atom.push_back(atom / 5 % 2);
    rig.params.thermostat = {ThermostatKind::nose_hoover, 2, 1, false, {{600, 100, 0.05}, {600, 900, 0.05}}};
    rig.start(device());
    rig.run(3, energy_interval, rig.random_vectors(800));
    return rig.domain().read_velocities();
  };
  const std::vector<Vec3f> with = velocities_after(1);
  const std::vector<Vec3f> without = velocities_after(0);
  for (std::size_t atom = 0; atom < with.size(); ++atom) {
    ASSERT_LT(length(with[atom] - without[atom]), rounding_of_velocity) << "atom " << atom;
  }
}

TEST_P(EveryDevice, StepClearsForcesAndKeepsCharges) {
  DynamicsRig rig = mixture();
  rig.start(device());
  rig.run(1, 0, rig.random_vectors(800));
  for (const Vec3f force : rig.domain().read_forces()) ASSERT_EQ(force, Vec3f{});
  const std::vector<Float4> slots = device().read(rig.domain().positions);
  for (int slot = 0; slot < rig.domain().owned_count(); ++slot) ASSERT_EQ(slots[slot].w, 0.5F);
}

TEST_P(EveryDevice, KineticEnergyIsTheMeanOfTwoHalfSteps) {
  DynamicsRig rig = mixture();
  rig.add_lone_atoms(3000);
  rig.start(device());
  const Frame frame = rig.run(1, 1, rig.random_vectors(800))[0];
  const double mean =
      (rig.kinetic_energy(rig.state.velocities) + rig.kinetic_energy(rig.domain().read_velocities())) / 2;
  EXPECT_NEAR(entry(frame, "Kinetic En."), mean, 1e-6 * mean);
}

TEST_P(EveryDevice, FreeMoleculesKeepTheirEnergyAndShape) {
  for (const Method& method : {Method{LeapFrog{}}, Method{VelocityVerlet{}}}) {
    DynamicsRig rig = mixture();
    rig.params.method = method;
    rig.params.constraints.constrain_start = true;
    rig.start(device());
    const std::vector<Frame> frames = rig.run(301, 100);
    EXPECT_NEAR(entry(frames[3], "Kinetic En.") / entry(frames[0], "Kinetic En."), 1, 1e-4);
    EXPECT_LT(worst_length_error(rig), 1e-5);
  }
}

TEST_P(EveryDevice, FreshStartRepairsADistortedStructure) {
  DynamicsRig rig = mixture();
  const std::vector<Vec3f> noise = rig.random_vectors(0.002);
  for (std::size_t atom = 0; atom < noise.size(); ++atom) rig.state.positions[atom] += noise[atom];
  rig.params.constraints.constrain_start = true;
  rig.start(device());
  EXPECT_LT(worst_length_error(rig), 1e-5);
}

TEST_P(EveryDevice, ProjectionLeavesNoStretchAndKeepsMomentum) {
  for (const bool shake : {false, true}) {
    DynamicsRig rig = mixture();
    // Unlike a step, a projection has no iterations to make up for a short series.
    rig.params.constraints.lincs_order = 60;
    rig.params.constraints.shake = shake;
    rig.params.constraints.shake_tolerance = 1e-5;
    rig.start(device());
    Plan plan;
    ConstraintSolver(rig.domain(), rig.system, rig.params).project(plan, rig.domain().velocities);
    device().run(std::move(plan));

    const std::vector<Vec3f> v = rig.domain().read_velocities();
    for (const FixedDistance& distance : rig.distances) {
      const Vec3 direction = bond_of(rig.state.box, rig.state.positions, distance) / distance.length;
      ASSERT_NEAR(dot(direction, widen(v[distance.second] - v[distance.first])), 0, 2e-4);
    }
    Vec3 gained;
    for (AtomId atom = 0; atom < std::ssize(v); ++atom) {
      gained += widen(v[atom] - rig.state.velocities[atom]) * rig.mass(atom);
    }
    EXPECT_LT(length(gained), 1e-3);
  }
}

TEST_P(EveryDevice, AbsurdForceIsReportedWithItsAtomAndStep) {
  for (const float force : {1e12F, std::numeric_limits<float>::quiet_NaN()}) {
    DynamicsRig rig = mixture();
    rig.start(device());
    std::vector<Vec3f> forces(rig.state.positions.size());
    forces[42].y = force;
    rig.run(2, 0, forces);
    const Status status = device().read(rig.domain().status)[0];
    EXPECT_EQ(status.trouble, trouble_not_finite);
    EXPECT_EQ(status.atom, 42);
    EXPECT_EQ(status.step_offset, 0);
  }
}

TEST_P(EveryDevice, BondTurnedTooFarIsAFailedConstraint) {
  // A hydrogen of a water, of a star and of a network.
  for (const AtomId atom : {11, 221, 401}) {
    DynamicsRig rig = mixture();
    const Vec3 bond = bond_of(rig.state.box, rig.state.positions, {atom - 1, atom});
    const Vec3 across = cross(bond, bond_of(rig.state.box, rig.state.positions, {atom - 1, atom + 1}));
    rig.state.velocities[atom] = narrow(across * (150 / length(across)));
    rig.start(device());
    rig.run(1, 0);
    EXPECT_EQ(device().read(rig.domain().status)[0].trouble, trouble_constraint) << "atom " << atom;
  }
}

TEST_P(EveryDevice, FrozenAxesStayWhileTheOthersAccelerate) {
  DynamicsRig rig;
  rig.add_lone_atoms(2);
  rig.add_waters(1);
  rig.add_stars(1, 3);
  rig.params.frozen_axes = {{false, false, false}, {false, true, false}, {true, true, true}};
  rig.system.group_sets[static_cast<int>(GroupKind::freeze)] = {{"free", "flat", "fixed"}, {0, 1, 2, 0, 0, 2, 0, 0, 0}};
  rig.params.accelerations = {{3, 4, 5}};
  rig.start(device());
  rig.run(10, 0);

  const std::vector<Vec3f> positions = rig.domain().read_positions();
  const std::vector<Vec3f> velocities = rig.domain().read_velocities();
  EXPECT_NEAR(velocities[0].y - rig.state.velocities[0].y, 4 * 10 * rig.params.time_step, 1e-6);
  EXPECT_NEAR(velocities[1].z - rig.state.velocities[1].z, 5 * 10 * rig.params.time_step, 1e-6);
  EXPECT_EQ(positions[1].y, rig.state.positions[1].y);
  EXPECT_EQ(positions[2], rig.state.positions[2]);
  EXPECT_EQ(positions[5], rig.state.positions[5]);
  EXPECT_LT(worst_length_error(rig), 1e-5);
}

TEST_P(EveryDevice, StochasticDynamicsGivesEachDegreeOfFreedomItsShare) {
  DynamicsRig rig = mixture();
  rig.params.method = StochasticDynamics{};
  rig.params.thermostat.groups = {
      {static_cast<double>(3 * rig.state.positions.size() - rig.distances.size()), 400, 0.01}};
  rig.start(device());
  rig.run(50);
  double sum = 0;
  for (const Frame& frame : rig.run(400)) sum += entry(frame, "Temperature");
  // The run has over 40 independent samples of 1,300 degrees of freedom, so at most a standard error of 2.5 K.
  EXPECT_NEAR(sum / 400, 400, 10);
  EXPECT_LT(worst_length_error(rig), 1e-5);
}

TEST_P(EveryDevice, SlowlyGrownRotorKeepsItsSpinAndReportsItsSlopes) {
  DynamicsRig rig;
  rig.add_chain(2);
  const double first_length = rig.distances[0].length;
  rig.system.interaction_params[0].b[0] = first_length + 0.05;
  rig.params.free_energy = FreeEnergyParams{.initial_lambda = 0, .lambda_per_step = 0.001};
  const Vec3 across = cross(bond_of(rig.state.box, rig.state.positions, rig.distances[0]), Vec3{0, 0, 1});
  const Vec3f velocity = narrow(across / length(across));
  rig.state.velocities = {velocity, -velocity};
  // A free atom keeps its velocity while its mass grows.
  rig.add_lone_atoms(1);
  rig.system.molecule_types[1].atoms[0].b.mass += 10;
  rig.start(device());
  const Frame frame = rig.run(501, 500).back();

  const double rotor_length = first_length + 0.5 * 0.05;
  const double speed = first_length / rotor_length;
  const double tension = rig.mass(0) * speed * speed / (rotor_length / 2);
  EXPECT_NEAR(entry(frame, derivative_name(LambdaKind::bonded)), -tension * 0.05, 0.01 * tension * 0.05);
  const double free_speed2 = dot(rig.state.velocities[2], rig.state.velocities[2]);
  EXPECT_NEAR(entry(frame, derivative_name(LambdaKind::mass)), 10 * free_speed2 / 2, 1e-5);
  EXPECT_NEAR(entry(frame, "Kinetic En."), rig.mass(0) * speed * speed + (rig.mass(2) + 5) * free_speed2 / 2, 0.01);
}

}  // namespace
}  // namespace octomd
