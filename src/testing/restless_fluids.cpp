#include "testing/restless_fluids.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/units.h"
#include "testing/fluids.h"
#include "testing/random.h"
#include "testing/runs.h"

namespace octomd::testing {
namespace {

enum class Story : std::uint8_t { equilibrium, heating, evaporation, collision, rest, fast_atoms, count };

constexpr double sigma = 0.3;

struct Sums {
  std::vector<Vec3> forces;
  std::vector<double> sizes;  ///< Of the forces on each atom, before they cancel.
  double energy = 0;
};

Sums all_pairs(const TprFile& input, const Frame& frame) {
  const auto [c6, c12] = input.system.lj(0, 0);
  const double cutoff = input.params.nonbonded.lj_cutoff;
  const double shift = c12 / std::pow(cutoff, 12) - c6 / std::pow(cutoff, 6);
  const std::size_t count = frame.positions.size();
  Sums sums{std::vector<Vec3>(count), std::vector<double>(count)};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Vec3 d = nearest_image(frame.box, widen(frame.positions[i]) - widen(frame.positions[j]));
      const double r2 = dot(d, d);
      if (r2 >= cutoff * cutoff) continue;
      const double inverse6 = 1 / (r2 * r2 * r2);
      const Vec3 force = d * ((12 * c12 * inverse6 - 6 * c6) * inverse6 / r2);
      sums.energy += (c12 * inverse6 - c6) * inverse6 - shift;
      sums.forces[i] += force;
      sums.forces[j] -= force;
      for (const std::size_t atom : {i, j}) sums.sizes[atom] += length(force);
    }
  }
  return sums;
}

/// Keeps every energy, and the atoms at an interval.
class Witness final : public Reporter {
 public:
  explicit Witness(int interval) : interval_(interval) {}
  FrameFields needs(StepPlace place) const override {
    const bool has_atoms = is_due(place.step + 1, interval_);
    return {.energies = true, .positions = has_atoms, .forces = has_atoms};
  }
  void report(const Frame& frame) override { frames.push_back(frame); }

  std::vector<Frame> frames;

 private:
  int interval_;
};

}  // namespace

TprFile restless_fluid(unsigned seed, int atom_count) {
  Random random(seed);
  const auto spread = [&](double low, double high) { return low * std::pow(high / low, random.uniform(0, 1)); };
  const auto story = static_cast<Story>(seed % static_cast<unsigned>(Story::count));
  const bool has_drops = story == Story::evaporation || story == Story::collision || story == Story::rest;
  const int side = 2 * static_cast<int>(std::lround(std::cbrt(atom_count) / 2));
  const double spacing = story == Story::rest ? 0.88 * sigma : has_drops ? 1.1 * sigma : spread(1.05 * sigma, 1.3);
  const double edge = side * spacing * (has_drops ? spread(2.2, 4) : 1);
  const double light = spread(1, 20), heavy = light * spread(1, 30);
  const double temperature = story == Story::rest          ? 0
                             : story == Story::evaporation ? spread(400, 1500)
                                                           : spread(20, 600);
  const double final_temperature = story == Story::heating ? spread(800, 4000) : temperature;
  const double thrown_energy = story == Story::collision ? spread(5, 40) : story == Story::fast_atoms ? 200 : 0;

  // The fastest atoms go a few percent of sigma in a step.
  const double most_energy = std::max({8 * units::boltzmann * final_temperature, 2 * thrown_energy, 60.0});
  const double time_step = spread(0.015, 0.03) * sigma / std::sqrt(2 * most_energy / light);
  TprFile input = make_fluid({.cells = {side, side, side},
                              .spacing = spacing,
                              .box = {edge, edge, edge},
                              .mass = light,
                              .sigma = sigma,
                              .epsilon = spread(0.1, 1),
                              .temperature = temperature,
                              .cutoff = std::min(spread(0.75, 1.4), 0.45 * edge),
                              .time_step = time_step});
  const int count = input.system.atom_count();
  MoleculeType& other = input.system.molecule_types.emplace_back(MoleculeType(input.system.molecule_types[0]));
  other.atoms[0].a.mass = other.atoms[0].b.mass = heavy;
  input.system.blocks = {{0, count / 2}, {1, count / 2}};
  input.state.box[1].x = spacing * std::floor(random.uniform(0, side / 2.0));

  input.system.for_each_atom([&](const Atom& atom, AtomId id) {
    Vec3 velocity = widen(input.state.velocities[id]) * std::sqrt(light / atom.a.mass);
    const double thrown = std::sqrt(2 * thrown_energy / atom.a.mass);
    if (story == Story::fast_atoms && id % 97 == 0) velocity = random.in_cube(thrown / std::numbers::sqrt3);
    if (story == Story::collision) {
      velocity.z += id < count / 2 ? thrown : -thrown;
      input.state.positions[id].z += id < count / 2 ? 0.0F : 1.5F;
    }
    input.state.velocities[id] = narrow(velocity);
    input.state.positions[id] += narrow(random.in_cube(0.1 * std::max(spacing - sigma, 0.01)));
  });
  if (story == Story::heating) {
    input.params.thermostat = {
        .kind = ThermostatKind::v_rescale, .interval = 10, .groups = input.params.thermostat.groups};
    input.params.thermostat.groups[0].temperature = final_temperature;
    input.params.thermostat.groups[0].tau = 100 * time_step;
  }
  return input;
}

void expect_no_pair_is_missed(Device& device, const TprFile& input, int steps, int frame_interval) {
  Witness witness(frame_interval);
  Simulation simulation(device, input.system, input.params, input.state, {}, {&witness});
  simulation.run_until(steps);
  ASSERT_EQ(std::ssize(witness.frames), steps);

  // Where the core begins, the force is four times this.
  const auto [c6, c12] = input.system.lj(0, 0);
  const double greatest_attraction = 2.4 * (c6 * c6 / (4 * c12)) / sigma;
  const int count = input.system.atom_count();
  double missed_energy = 0, compared = 0;
  for (const Frame& frame : witness.frames) {
    const Frame& before = witness.frames[std::max<std::int64_t>(frame.place.step - 1, 0)];
    const double scale = *frame.energy("Kinetic En.") + std::abs(*frame.energy("Potential"));
    // Leap-frog's kinetic energy is a mean of two half steps, so the heat of a coupling shows in two steps.
    const int coupling = input.params.thermostat.interval;
    if (!is_due(frame.place.step - 1, coupling) && !is_due(frame.place.step - 2, coupling)) {
      ASSERT_NEAR(*frame.energy("Total Energy"), *before.energy("Total Energy"), 0.01 * scale)
          << "at step " << frame.place.step;
    }
    if (frame.positions.empty()) continue;
    const Sums exact = all_pairs(input, frame);
    for (int atom = 0; atom < count; ++atom) {
      ASSERT_LT(length(widen(frame.forces[atom]) - exact.forces[atom]),
                2.5 * greatest_attraction + 1e-3 * exact.sizes[atom])
          << "at step " << frame.place.step << ", atom " << atom;
    }
    missed_energy += std::max(std::abs(*frame.energy("Potential") - exact.energy) - 1e-5 * scale, 0.0) / count;
    ++compared;
  }
  // What a list has missed by the end of its life is the drift in that time.
  constexpr int longest_life = 200;
  EXPECT_LT(missed_energy / compared, input.params.pair_list.energy_tolerance * longest_life * input.params.time_step);
}

}  // namespace octomd::testing
