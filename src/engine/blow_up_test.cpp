#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void fix_list(TprFile& input, double radius) {
  input.params.pair_list = {.interval = 10, .radius = radius, .energy_tolerance = -1};
}

/// Two atoms, 0.5 nm apart along x.
TprFile dimer() {
  TprFile input = testing::make_molecule({});
  fix_list(input, 1.1);
  return input;
}

void add_interaction(TprFile& input, InteractionKind kind, const std::array<double, max_interaction_parameters>& values,
                     int third_atom = -1) {
  input.system.interaction_params = {{values, values}};
  input.system.molecule_types[0].interactions = {{kind, 0, {0, 1, third_atom, -1, -1}}};
}

TEST_P(EveryDevice, HotWaterStopsWithItsStepAndAtomAndReportsOnlySoundFrames) {
  for (const float speed_up : {20.0F, 100.0F}) {
    TprFile input = read_tpr("tests/data/water.tpr");
    fix_list(input, 0.9);
    input.params.constraints.constrain_start = false;
    for (Vec3f& velocity : input.state.velocities) velocity = velocity * speed_up;
    testing::Recorder recorder(1);
    Simulation simulation(device(), input.system, input.params, input.state, {.tune_pme = false}, {&recorder});
    EXPECT_THAT([&] { simulation.run_until(100); },
                ThrowsMessage<BlowUp>(ContainsRegex("at step [0-9]+: .*atom [0-9]+ .* of SOL [0-9]+")));
    for (const Frame& frame : recorder.frames) {
      for (const auto& field : {frame.positions, frame.velocities, frame.forces}) {
        for (const Vec3f& value : field) ASSERT_TRUE(std::isfinite(length(value)));
      }
    }
  }
}

TEST_P(EveryDevice, ABoxThatShrinksBelowTwiceTheCutOffStopsTheRun) {
  TprFile input = testing::make_fluid({.box = {2.2, 2.2, 2.2}});
  fix_list(input, 1.1);
  // Each side loses a thousandth in each step, and so falls below 2 nm in the 96th.
  const auto diagonal = [](double value) { return Matrix3{{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; };
  input.params.barostat = {
      .kind = BarostatKind::berendsen, .interval = 1, .pressure = diagonal(1e4), .compressibility = diagonal(1.5e-4)};
  EXPECT_THAT([&] { testing::run(device(), input, 200); },
              ThrowsMessage<BlowUp>(HasSubstr("at step 100: the box became too small")));
}

TEST_P(EveryDevice, AnArmTooLongForASkewedBoxStopsTheRun) {
  TprFile input = testing::make_molecule({.cells = {3, 1, 1}});
  fix_list(input, 1);
  input.state.box[2] = {1.5, 1.5, 1.5 * std::sqrt(2.0)};
  add_interaction(input, InteractionKind::angle, {90, 1}, 2);
  auto& x = input.state.positions;
  x[2] = x[1] + Vec3f{0, 0, 0.9F};
  input.state.velocities[2].z = 5;
  EXPECT_THAT([&] { testing::run(device(), input, 50); },
              ThrowsMessage<BlowUp>(HasSubstr("at step 20: atom 2 (X of FLU 1) is too far")));
}

TEST_P(EveryDevice, ABrokenFeneBondIsAnErrorInASingleEvaluationToo) {
  TprFile input = dimer();
  add_interaction(input, InteractionKind::fene_bond, {0.45, 100});
  const auto names_the_atom = HasSubstr("(X of FLU 1) is too far");
  EXPECT_THAT([&] { testing::run(device(), input, 1); }, ThrowsMessage<BlowUp>(names_the_atom));
  EXPECT_THAT([&] { testing::evaluate(device(), input); }, ThrowsMessage<Error>(names_the_atom));
}

TEST(Limits, TooManyAtomsAreRefusedWithoutADevice) {
  TprFile input = testing::make_fluid({});
  input.system.blocks[0].count = 70'000'000;
  EXPECT_THAT(unsupported_settings(input.system, input.params), ::testing::ElementsAre(HasSubstr("70000000 atoms")));
}

TEST_P(EveryDevice, AConstraintThatTurnsPastTheWarningAngleIsNamedOnce) {
  TprFile input = dimer();
  add_interaction(input, InteractionKind::constraint, {0.5});
  input.params.constraints.constrain_start = false;
  input.state.velocities[1].y = static_cast<float>(0.5 * std::sin(0.35) / input.params.time_step);
  const auto start = [&](double angle) {
    input.params.constraints.lincs_warn_angle = angle;
    auto simulation = std::make_unique<Simulation>(device(), input.system, input.params, input.state, EngineOptions{},
                                                   std::vector<Reporter*>{});
    simulation->run_until(20);
    return simulation;
  };
  EXPECT_FALSE(start(25)->take_warning());
  const auto simulation = start(15);
  EXPECT_THAT(simulation->take_warning().value_or(""), ContainsRegex("atom 1 .* and atom 2 .* by 20 degrees"));
  EXPECT_FALSE(simulation->take_warning());
}

}  // namespace
}  // namespace octomd
