// Kinds of fault that show only in averages over many steps. `./dev sweep` runs these.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "testing/dynamics_rig.h"
#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using testing::entry;
using testing::Recorder;

constexpr FrameFields energies_and_positions{.energies = true, .positions = true};

void melt(Device& device, TprFile& input, int steps) {
  ThermostatParams& thermostat = input.params.thermostat;
  thermostat.kind = ThermostatKind::v_rescale;
  thermostat.interval = 10;
  thermostat.groups[0].tau = 50 * input.params.time_step;
  testing::run(device, input, steps);
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST_P(EveryDevice, AgedListsBiasThePressureOfMartiniWaterByUnderHalfABar) {
  constexpr double spacing = 0.493;
  TprFile input = testing::make_fluid({.cells = {20, 20, 25},
                                       .spacing = spacing,
                                       .box = Vec3{20, 20, 25} * spacing,
                                       .mass = 72,
                                       .sigma = 0.47,
                                       .epsilon = 5,
                                       .temperature = 310,
                                       .cutoff = 1.1,
                                       .time_step = 0.02});
  melt(device(), input, 600);
  for (const std::optional<int> interval : {std::optional<int>{}, {20}, {100}}) {
    // Seven shares no factor with the lists' lifetimes, so the frames are of all ages alike.
    const auto frames = testing::run(device(), input, 700, Recorder(7, energies_and_positions), {false, interval});
    TprFile fresh = input;
    std::vector<double> errors;
    for (const Frame& frame : frames) {
      fresh.state.positions = frame.positions;
      const double virial = entry(frame, "Vir-XX") + entry(frame, "Vir-YY") + entry(frame, "Vir-ZZ");
      errors.push_back((entry(testing::evaluate(device(), fresh), "Virial") - virial) * 2 / 3 * units::bar /
                       volume(frame.box));
    }
    std::cout << text("-nstlist {}: mean {:.3f} bar, most {:.3f}\n", interval.value_or(0), mean(errors),
                      std::ranges::max(errors));
    EXPECT_LT(std::abs(mean(errors)), 0.5);
  }
}

/// Charges too small to move anything make the Coulomb energy a count of the pairs, each weighted by 1/r.
constexpr double tracer_charge = 1e-5;

struct Misses {
  long pairs = 0;
  double drift = 0;  ///< What renewals of the list added to the energy, in kJ/mol/ps per atom.
};

Misses count_misses(const TprFile& input, const std::vector<Frame>& frames) {
  const LennardJones lj = input.system.lj(0, 0);
  const double cutoff = input.params.nonbonded.lj_cutoff;
  const auto potential = [&](double r2) { return (lj.c12 / (r2 * r2 * r2) - lj.c6) / (r2 * r2 * r2); };
  Misses misses;
  double last_error = 0;
  for (const Frame& frame : frames) {
    double count = 0;
    double energy = 0;
    for (std::size_t i = 0; i < frame.positions.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Vec3 d = nearest_image(frame.box, widen(frame.positions[i]) - widen(frame.positions[j]));
        // Rounding may put a pair this near to the cut-off on either side.
        if (length(d) > cutoff - 2e-5) continue;
        count += cutoff / length(d);
        energy += potential(dot(d, d)) - potential(cutoff * cutoff);
      }
    }
    const double counted = entry(frame, "Coulomb (SR)") * cutoff / (units::coulomb * tracer_charge * tracer_charge);
    misses.pairs += std::max(0L, std::lround(count - counted));
    const double error = std::abs(energy - entry(frame, "LJ (SR)"));
    misses.drift += std::max(0.0, last_error - error);
    last_error = error;
  }
  misses.drift /= (frames.back().time - frames.front().time) * input.system.atom_count();
  return misses;
}

void expect_few_misses(Device& device, const testing::Fluid& fluid) {
  TprFile input = testing::make_fluid(fluid);
  Atom& atom = input.system.molecule_types[0].atoms[0];
  atom.a.charge = atom.b.charge = tracer_charge;
  input.params.nonbonded.coulomb_shifted = false;
  melt(device, input, 1000);
  const auto misses_with = [&](const PairListParams& list) {
    input.params.pair_list = list;
    const Misses misses =
        count_misses(input, testing::run(device, input, 201, Recorder(1, energies_and_positions), {false, 200}));
    std::cout << text("tolerance {:g}: {} pairs, drift {:.2g}\n", list.energy_tolerance, misses.pairs, misses.drift);
    input.state.step = 0;
    return misses;
  };
  EXPECT_LT(misses_with({}).drift, PairListParams{}.energy_tolerance);
  EXPECT_EQ(misses_with({.energy_tolerance = 1e-10}).pairs, 0);
  EXPECT_THAT(Simulation(device, input.system, input.params, input.state, {false, 200}, {}).describe(),
              ::testing::Contains(::testing::HasSubstr("every 200 steps")));
  EXPECT_GT(misses_with({.interval = 200, .radius = fluid.cutoff, .energy_tolerance = -1}).pairs, 0)
      << "the count is blind";
}

TEST_P(EveryDevice, AHotGasMissesPairsWithinTheToleranceOnly) {
  expect_few_misses(device(), {.cells = {10, 10, 10}, .spacing = 0.6, .box = {6, 6, 6}, .temperature = 1000});
}

TEST_P(EveryDevice, ASlabInVacuumMissesPairsWithinTheToleranceOnly) {
  expect_few_misses(
      device(),
      {.cells = {12, 12, 7}, .spacing = 0.365, .box = {4.38, 4.38, 25.55}, .temperature = 95, .time_step = 0.005});
}

struct Estimate {
  double value, error;
};

/// The volume's variance, in nm^6, over twelve blocks of 50 ps or more.
Estimate volume_variance(Device& device, BarostatKind kind, double tau, int interval) {
  constexpr int blocks = 12;
  TprFile input = read_tpr("tests/data/water.tpr");
  const auto diagonal = [](double value) { return Matrix3{{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; };
  input.params.barostat = {
      .kind = kind, .interval = interval, .tau = tau, .pressure = diagonal(1), .compressibility = diagonal(4.5e-5)};
  const auto steps = static_cast<int>(blocks * std::max(50.0, 20 * tau) / input.params.time_step);
  testing::run(device, input, steps / 25, Recorder(0), {});
  std::vector<double> squares;
  for (const Frame& frame : testing::run(device, input, steps, Recorder(100, {.energies = true}), {})) {
    squares.push_back(volume(frame.box));
  }
  for (const double centre = mean(squares); double& value : squares) value = std::pow(value - centre, 2);

  const double variance = mean(squares);
  const std::size_t size = squares.size() / blocks;
  double spread = 0;
  for (int block = 0; block < blocks; ++block) {
    spread += std::pow(mean(std::span(squares).subspan(block * size, size)) - variance, 2);
  }
  const Estimate estimate{variance, std::sqrt(spread / blocks / (blocks - 1))};
  std::cout << text("tau-p {}, nstpcouple {}: {:.5f} +- {:.5f}\n", tau, interval, estimate.value, estimate.error);
  return estimate;
}

/// The intervals are those that grompp chooses. The true variance does not depend on tau-p.
void expect_variance_of_every_step(Device& device, BarostatKind kind, int interval_at_1_ps, int interval_at_5_ps) {
  const Estimate want = volume_variance(device, kind, 1, 1);
  for (const auto& [tau, interval] : {std::pair{1, interval_at_1_ps}, {5, interval_at_5_ps}}) {
    const Estimate got = volume_variance(device, kind, tau, interval);
    EXPECT_NEAR(got.value, want.value, 3 * std::hypot(got.error, want.error)) << tau;
  }
}

TEST_P(EveryDevice, CRescaleKeepsTheVolumesVarianceWhenItCouplesSeldom) {
  expect_variance_of_every_step(device(), BarostatKind::c_rescale, 20, 100);
}

TEST_P(EveryDevice, ParrinelloRahmanKeepsTheVolumesVarianceWhenItCouplesSeldom) {
  expect_variance_of_every_step(device(), BarostatKind::parrinello_rahman, 2, 10);
}

}  // namespace
}  // namespace octomd
