#include "engine/simulation.h"

#include <gmock/gmock.h>

#include "formats/tpr.h"
#include "testing/every_device.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Recorder;

constexpr EngineOptions untuned{.tune_pme = false};

TEST_P(EveryDevice, AgedListsGiveTheForcesOfFreshOnes) {
  TprFile input = read_tpr("examples/demo.tpr");
  input.params.pair_list.energy_tolerance = 1e-7;
  Recorder recorder(19);
  Simulation simulation(device(), input.system, input.params, input.state, {false, 20}, {&recorder});
  simulation.run_until(39);
  simulation.report_last_step();
  EXPECT_THAT(recorder.steps(), ElementsAre(0, 19, 38, 39));
  TprFile fresh = input;
  for (const Frame& frame : recorder.frames) {
    fresh.state = {.box = frame.box, .positions = frame.positions};
    EXPECT_LT(testing::relative_error(frame.forces, testing::evaluate(device(), fresh).forces), 1e-5)
        << frame.place.step;
  }
}

TEST_P(EveryDevice, AListThatFillsUpGrowsAndTheRunGoesOn) {
  // Atoms without forces fly towards the middle of their box, until they are about a hundred times as dense.
  constexpr int edge = 14;
  constexpr int steps = 200;
  const AtomState ghost{.mass = 10};
  System system{.molecule_types = {{.atoms = {{ghost, ghost}}, .residues = {{"GAS", 1}}, .exclusions = {{}}}},
                .blocks = {{0, edge * edge * edge}},
                .lj_type_count = 1,
                .lj_table = {{}}};
  RunParams params{.nonbonded = {.coulomb = CoulombKind::cutoff},
                   .pair_list = {.interval = 10, .radius = 1.1, .energy_tolerance = -1},
                   .thermostat = {.groups = {{.degrees_of_freedom = 3.0 * edge * edge * edge}}}};
  State state{.box = {{{7, 0, 0}, {0, 7, 0}, {0, 0, 7}}}};
  const Vec3f middle{3.5, 3.5, 3.5};
  for (int k = 0; k < edge * edge * edge; ++k) {
    const Vector3<int> cell{k % edge, k / edge % edge, k / edge / edge};
    state.positions.push_back(narrow(Vec3{cell.x + 0.5, cell.y + 0.5, cell.z + 0.5} / 2));
    state.velocities.push_back((middle - state.positions.back()) * static_cast<float>(0.8 / steps / params.time_step));
  }

  Recorder recorder(50);
  Simulation simulation(device(), system, params, state, untuned, {&recorder});
  simulation.run_until(steps);
  simulation.report_last_step();
  EXPECT_THAT(recorder.steps(), ElementsAre(0, 50, 100, 150, 200));
  for (std::size_t atom = 0; atom < state.positions.size(); ++atom) {
    ASSERT_LT(length(recorder.frames.back().positions[atom] - middle - (state.positions[atom] - middle) * 0.2F), 1e-4);
  }
}

TEST_P(EveryDevice, ABlowUpNamesItsStepAndKeepsTheStateBeforeIt) {
  TprFile input = read_tpr("examples/demo.tpr");
  input.state.positions.back() = input.state.positions.front();
  input.params.constraints.constrain_start = false;
  Recorder recorder(1);
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {&recorder});
  try {
    simulation.run_until(10);
    FAIL() << "two atoms at one point went unnoticed";
  } catch (const BlowUp& blow_up) {
    EXPECT_THAT(blow_up.what(), HasSubstr("at step 0"));
    for (const Vec3f& position : blow_up.last_sound_state().positions) ASSERT_LT(length(position), 100);
  }
  EXPECT_THAT(recorder.steps(), ElementsAre());
}

TEST_P(EveryDevice, AReportersErrorEndsTheRun) {
  struct Failing : Recorder {
    using Recorder::Recorder;
    void report(const Frame& /*frame*/) override { throw Error(ErrorKind::io, "no space"); }
  } failing(1);
  const TprFile input = read_tpr("examples/demo.tpr");
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {&failing});
  EXPECT_THROW(simulation.run_until(3), Error);
}

}  // namespace
}  // namespace octomd
