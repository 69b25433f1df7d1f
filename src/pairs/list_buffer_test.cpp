#include "pairs/list_buffer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "base/units.h"
#include "formats/tpr.h"
#include "model/check.h"
#include "pairs/effective_density.h"
#include "pairs/mobility.h"

namespace octomd {
namespace {

constexpr double thermal_energy = 300 * units::boltzmann;

double radius_of(const TprFile& input, int lifetime, ClusterShape shape = {}) {
  const Splitting splitting = gaussian_splitting(input.params.nonbonded.coulomb_cutoff, input.params.pme.tolerance);
  return BufferEstimator(input.system, input.params, splitting,
                         expected_temperature(input.system, input.params, input.state),
                         effective_density(input.state, pair_cutoff(input.params.nonbonded)))
      .radius(lifetime, shape);
}

class Draws {
 public:
  double normal() { return normal_(engine_); }
  Vec3 vector() { return {normal(), normal(), normal()}; }

 private:
  std::mt19937 engine_{1};
  std::normal_distribution<double> normal_;
};

TEST(ListBuffer, ApproachIsThatOfSampledDumbbells) {
  const double inertia = 16.0 / 17 * 0.01;
  const Mobility hydrogen{.inverse_mass = 1.0 / 17, .arm = 1.6 / 17, .inverse_inertia = 1 / inertia};
  Draws draws;
  for (const double time : {0.02, 0.2}) {
    const auto displacement = [&] {
      const Vec3 any = draws.vector(), arm = any / length(any);
      const Vec3 turn = cross(draws.vector(), arm) * (time * std::sqrt(thermal_energy / inertia));
      const double angle = length(turn);
      const Vec3 chord = (arm * (std::cos(angle) - 1) + turn * (std::sin(angle) / angle)) * hydrogen.arm;
      return chord.x + draws.normal() * time * std::sqrt(thermal_energy / 17);
    };
    const Approach approach(hydrogen, hydrogen, thermal_energy * time * time);
    const double distance = time < 0.1 ? 0.09 : 0.35;
    constexpr int samples = 400'000;
    double beyond = 0;
    for (int k = 0; k < samples; ++k) beyond += displacement() - displacement() > distance ? 1 : 0;
    ASSERT_GT(beyond, 1000);
    EXPECT_NEAR(approach.chance_beyond(distance) * samples / beyond, 1, 0.1) << time;
  }
}

/// Argon atoms on a lattice, with a cut-off of 1 nm and steps of 5 fs.
TprFile argon() {
  TprFile input;
  constexpr int side = 20;
  constexpr float spacing = 0.4F;
  const AtomState state{.mass = 40};
  input.system = {.molecule_types = {{.atoms = {{state, state}}, .exclusions = {{}}}},
                  .blocks = {{.count = side * side * side}},
                  .lj_type_count = 1,
                  .lj_table = {{6.2e-3, 9.7e-6}}};
  for (int k = 0; k < side * side * side; ++k) {
    const std::div_t row = std::div(k, side), plane = std::div(row.quot, side);
    input.state.positions.push_back(narrow(Vec3{row.rem + 0.25, plane.rem + 0.25, plane.quot + 0.25}) * spacing);
  }
  input.state.box = {{{8, 0, 0}, {0, 8, 0}, {0, 0, 8}}};
  input.params.time_step = 0.005;
  input.params.nonbonded.coulomb = CoulombKind::cutoff;
  input.params.thermostat = {.kind = ThermostatKind::v_rescale, .groups = {{.temperature = 300, .tau = 1}}};
  return input;
}

struct Missed {
  double drift = 0, pressure = 0;
};

/// Lets pairs of argon atoms fly from beyond the radius, and sums what those that get inside the cut-off would add.
Missed sample_missed(const TprFile& input, double radius, int lifetime) {
  const double density = effective_density(input.state, 1), step = input.params.time_step;
  const LennardJones lj = input.system.lj_table[0];
  const auto energy = [&](double r) { return lj.c12 * std::pow(r, -12) - lj.c6 * std::pow(r, -6); };
  const auto r_force = [&](double r) { return 12 * lj.c12 * std::pow(r, -12) - 6 * lj.c6 * std::pow(r, -6); };
  constexpr int samples = 300'000;
  constexpr double depth = 0.15;
  Draws draws;
  Missed missed;
  for (int k = 0; k < samples; ++k) {
    const double start = radius + depth * (k + 0.5) / samples;
    const double pairs_per_atom = 2 * std::numbers::pi * start * start * depth / samples * density;
    const Vec3 velocity = draws.vector() * std::sqrt(2 * thermal_energy / 40);
    for (int age = 1; age <= lifetime; ++age) {
      const double r = length(Vec3{start, 0, 0} + velocity * (age * step));
      if (r >= 1) continue;
      missed.pressure -= pairs_per_atom * r_force(r) * density / 3 * units::bar / (lifetime + 1);
      if (age == lifetime) missed.drift -= pairs_per_atom * (energy(r) - energy(1)) / ((lifetime + 1) * step);
    }
  }
  return missed;
}

TEST(ListBuffer, FreeFlightDriftsByTheTolerance) {
  TprFile input = argon();
  input.params.pair_list = {.energy_tolerance = 1e-4, .pressure_tolerance = -1};
  EXPECT_NEAR(sample_missed(input, radius_of(input, 19, {1, 1}), 19).drift, 0.9e-4, 0.15e-4);
}

TEST(ListBuffer, FreeFlightKeepsThePressureWithinItsTolerance) {
  TprFile input = argon();
  input.params.pair_list = {.energy_tolerance = 1, .pressure_tolerance = 0.05};
  const double error = sample_missed(input, radius_of(input, 19, {1, 1}), 19).pressure;
  EXPECT_LT(error, 0.05);
  EXPECT_GT(error, 0.025);
}

TEST(ListBuffer, VacuumAroundASlabDoesNotShrinkIt) {
  TprFile input = argon();
  input.params.pair_list.energy_tolerance = 1e-5;
  const double in_bulk = radius_of(input, 49);
  input.state.box[2].z = 80;
  EXPECT_EQ(radius_of(input, 49), in_bulk);
}

TEST(ListBuffer, TheHottestMomentCounts) {
  TprFile hot = argon(), annealed = argon(), uncoupled = argon();
  hot.params.thermostat.groups[0].temperature = 900;
  annealed.params.thermostat.groups[0].annealing = {.times = {0, 1, 2}, .temperatures = {300, 900, 300}};
  uncoupled.params.thermostat.kind = ThermostatKind::none;
  uncoupled.state.velocities.assign(8000, narrow(Vec3{1, 1, 1} * std::sqrt(900 * units::boltzmann / 40)));
  EXPECT_GT(radius_of(hot, 49), radius_of(argon(), 49));
  EXPECT_EQ(radius_of(annealed, 49), radius_of(hot, 49));
  EXPECT_EQ(radius_of(uncoupled, 49), radius_of(hot, 49));
}

TEST(ListBuffer, ManyTypesThatAreNearlyAlikeNeedTheBufferOfOne) {
  constexpr int type_count = 200;
  TprFile one = argon(), many = argon();
  one.params.pair_list.energy_tolerance = many.params.pair_list.energy_tolerance = 1e-5;
  System& system = many.system;
  system = {.lj_type_count = type_count};
  const LennardJones lj = one.system.lj_table[0];
  const auto factor = [](int type) { return 0.9 + 0.2 * type / type_count; };
  for (int i = 0; i < type_count; ++i) {
    const AtomState state{.mass = 40, .lj_type = i};
    system.molecule_types.push_back({.atoms = {{state, state}}, .exclusions = {{}}});
    system.blocks.push_back({.type = i, .count = one.system.atom_count() / type_count});
    for (int j = 0; j < type_count; ++j) system.lj_table.push_back({lj.c6 * factor(i) * factor(j), lj.c12});
  }
  EXPECT_GT(radius_of(one, 49), 1.05);
  EXPECT_NEAR(radius_of(many, 49), radius_of(one, 49), 0.0011);
}

TEST(ListBuffer, ItIsAboutThatOfGrompp) {
  const TprFile input = read_tpr("examples/demo.tpr");
  const PairListParams& list = input.params.pair_list;
  EXPECT_NEAR(radius_of(input, list.interval - 1, {4, 4}), list.radius, 0.005);
  EXPECT_EQ(radius_of(input, 0), input.params.nonbonded.lj_cutoff);
}

}  // namespace
}  // namespace octomd
