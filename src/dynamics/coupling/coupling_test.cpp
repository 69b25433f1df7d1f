#include <gtest/gtest.h>

#include "base/units.h"
#include "testing/dynamics_rig.h"
#include "testing/every_device.h"

// Without forces the atoms are an ideal gas, for which each coupling has a known answer.
namespace octomd {
namespace {

using testing::DynamicsRig;
using testing::entry;

DynamicsRig gas(int atoms, ThermostatKind kind, double temperature, double tau, int interval = 1) {
  DynamicsRig rig;
  rig.add_lone_atoms(atoms);
  rig.params.thermostat = {.kind = kind, .interval = interval, .groups = {{3.0 * atoms, temperature, tau}}};
  return rig;
}

Matrix3 diagonal(double value) { return {{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; }

struct Moments {
  double mean = 0, variance = 0;
};

Moments moments_of(const std::vector<Frame>& frames, std::string_view name) {
  Moments moments;
  const auto count = static_cast<double>(frames.size());
  for (const Frame& frame : frames) moments.mean += entry(frame, name) / count;
  for (const Frame& frame : frames) moments.variance += std::pow(entry(frame, name) - moments.mean, 2) / count;
  return moments;
}

TEST_P(EveryDevice, PhiloxGivesThePublishedAnswers) {
  const auto draw = [](std::uint32_t counter, std::uint64_t key) {
    const auto words = device().allocate<std::uint32_t>(4);
    Plan plan;
    plan.launch(device().kernel({"dynamics/random_test.kernel", "draw_philox"}), 1, counter, key, writes(words));
    device().run(std::move(plan));
    return device().read(words);
  };
  // From the known-answer tests of the authors' Random123 library.
  EXPECT_EQ(draw(0, 0), (std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(draw(~0U, ~0ULL), (std::vector<std::uint32_t>{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
}

TEST_P(EveryDevice, BerendsenClosesItsShareOfTheGapOneStepAfterItIsDue) {
  DynamicsRig rig = gas(50, ThermostatKind::berendsen, 500, 0.1, 5);
  rig.start(device());
  const double start = rig.kinetic_energy(rig.state.velocities);
  const double target = 1.5 * 50 * units::boltzmann * 500;
  for (const int couplings : {0, 1, 1, 1, 1, 1, 2}) {
    rig.run(1, 0);
    const double expected = target + (start - target) * std::pow(1 - 5 * 0.002 / 0.1, couplings);
    EXPECT_NEAR(rig.kinetic_energy(rig.domain().read_velocities()), expected, 1e-6 * expected);
  }
}

TEST_P(EveryDevice, AnnealingFollowsAPeriodicSchedule) {
  // With tau equal to its period, Berendsen's thermostat goes all the way at once.
  DynamicsRig rig = gas(50, ThermostatKind::berendsen, 300, 0.002);
  rig.params.thermostat.groups[0].annealing = {true, {0, 0.004, 0.008}, {300, 340, 320}};
  rig.start(device());
  for (const double expected : {300, 320, 340, 330, 300, 320}) {
    rig.run(1, 0);
    EXPECT_NEAR(rig.kinetic_energy(rig.domain().read_velocities()) / (1.5 * 50 * units::boltzmann), expected, 1e-3);
  }
}

TEST_P(EveryDevice, VRescaleSamplesTheCanonicalKineticEnergy) {
  DynamicsRig rig = gas(2, ThermostatKind::v_rescale, 300, 0.002, 2);
  rig.start(device());
  // The temperature of n degrees of freedom has a variance of 2 T^2 / n. The limits are four standard errors.
  const Moments temperature = moments_of(rig.run(4000, 2), "Temperature");
  EXPECT_NEAR(temperature.mean, 300, 18);
  EXPECT_NEAR(temperature.variance / (2 * 300 * 300 / 6.0), 1, 0.2);
}

TEST_P(EveryDevice, NoseHooverConservesItsExtendedEnergy) {
  for (const Method& method : {Method{LeapFrog{}}, Method{VelocityVerlet{}}}) {
    DynamicsRig rig = gas(50, ThermostatKind::nose_hoover, 400, 0.4);
    rig.params.method = method;
    rig.params.thermostat.chain_length = 3;
    rig.start(device());
    const std::vector<Frame> frames = rig.run(300, 10);
    EXPECT_LT(moments_of(frames, "Conserved En.").variance, 1e-3 * moments_of(frames, "Kinetic En.").variance);
  }
}

TEST_P(EveryDevice, CRescaleSamplesTheVolumeOfAnIdealGas) {
  for (const BarostatGeometry geometry : {BarostatGeometry::isotropic, BarostatGeometry::semi_isotropic}) {
    constexpr int atoms = 200;
    DynamicsRig rig = gas(atoms, ThermostatKind::v_rescale, 300, 0);
    const double unit_volume = volume(rig.state.box) / (atoms + 1);
    const double pressure = units::boltzmann * 300 * units::bar / unit_volume;
    rig.params.barostat = {BarostatKind::c_rescale, geometry, 1, 0.02, diagonal(pressure), diagonal(1 / pressure)};
    rig.params.constraints.constrain_start = true;
    rig.start(device());
    // The volume has a gamma distribution. The run has about 150 independent samples of it.
    const Moments sampled = moments_of(rig.run(3000, 5), "Volume");
    EXPECT_NEAR(sampled.mean / unit_volume, atoms + 1, 5);
    EXPECT_NEAR(sampled.variance / (unit_volume * unit_volume * (atoms + 1)), 1, 0.35);
  }
}

TEST_P(EveryDevice, BerendsenBarostatStretchesAtomsAndBoxAlike) {
  DynamicsRig rig = gas(50, ThermostatKind::none, 0, 0);
  rig.params.barostat = {BarostatKind::berendsen, BarostatGeometry::anisotropic, 1, 0.1, diagonal(1), diagonal(1e-3)};
  rig.start(device());
  const Frame frame = rig.run(1)[0];
  const double stretch = 1 + 1e-3 * 0.002 / 0.1 * (entry(frame, "Pres-YY") - 1) / 3;
  EXPECT_NEAR(rig.domain().read_box()[2].y, rig.state.box[2].y * stretch, 1e-6);
  const double moved = rig.state.positions[7].y + 0.002 * rig.state.velocities[7].y;
  EXPECT_NEAR(rig.domain().read_positions()[7].y, moved * stretch, 1e-6);
}

TEST_P(EveryDevice, ParrinelloRahmanTradesKineticEnergyForWork) {
  DynamicsRig rig = gas(200, ThermostatKind::none, 0, 0);
  rig.state.box = diagonal(3);
  rig.params.barostat = {
      BarostatKind::parrinello_rahman, BarostatGeometry::anisotropic, 1, 1, diagonal(200), diagonal(1e-3)};
  rig.start(device());
  const std::vector<Frame> frames = rig.run(500, 10);
  EXPECT_LT(moments_of(frames, "Conserved En.").variance, 1e-3 * moments_of(frames, "Kinetic En.").variance);
}

TEST_P(EveryDevice, RemovalStopsEachGroupAndLeavesTheRest) {
  DynamicsRig rig = gas(3000, ThermostatKind::none, 0, 0);
  Groups& groups = rig.system.group_sets[static_cast<int>(GroupKind::com_removal)];
  groups.names = {"first", "second"};
  for (int atom = 0; atom < 3000; ++atom) groups.of_atom.push_back(atom < 10 ? 2 : atom % 2);
  rig.params.com_removal = ComRemoval::angular;
  rig.start(device());
  rig.run(1, 0);

  const std::vector<Vec3f> x = rig.domain().read_positions();
  const std::vector<Vec3f> v = rig.domain().read_velocities();
  std::array<Vec3, 3> momentum;
  std::array<Vec3, 3> spin;
  for (int atom = 0; atom < 3000; ++atom) {
    momentum[groups.of(atom)] += widen(v[atom]);
    spin[groups.of(atom)] += cross(widen(x[atom]), widen(v[atom]));
  }
  for (const int group : {0, 1}) EXPECT_LT(length(momentum[group]) + length(spin[group]), 1e-4);
  EXPECT_EQ(v[3], rig.state.velocities[3]);
}

TEST_P(EveryDevice, RestartAtAnyStepContinuesExactly) {
  struct Case {
    Method method;
    ThermostatKind thermostat;
    BarostatKind barostat;
  };
  for (const Case& run : {Case{LeapFrog{}, ThermostatKind::v_rescale, BarostatKind::c_rescale},
                          Case{LeapFrog{}, ThermostatKind::nose_hoover, BarostatKind::parrinello_rahman},
                          Case{VelocityVerlet{}, ThermostatKind::nose_hoover, BarostatKind::c_rescale}}) {
    const auto end_of_run = [&](bool with_restarts) {
      DynamicsRig rig = gas(50, run.thermostat, 400, 0.1, 2);
      rig.params.method = run.method;
      rig.params.barostat = {run.barostat, BarostatGeometry::isotropic, 3, 0.5, diagonal(1), diagonal(1e-3)};
      rig.params.constraints.constrain_start = true;
      rig.params.com_removal = ComRemoval::linear;
      rig.params.com_removal_interval = 4;
      rig.start(device());
      for (int step = 0; step < 10; ++step) {
        if (with_restarts) rig.restart(device());
        rig.run(1, 0);
      }
      const double conserved = entry(rig.run(1)[0], "Conserved En.");
      return std::tuple(conserved, rig.domain().read_positions(), rig.domain().read_velocities());
    };
    EXPECT_TRUE(end_of_run(true) == end_of_run(false));
  }
}

}  // namespace
}  // namespace octomd
