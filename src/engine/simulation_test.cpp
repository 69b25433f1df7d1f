#include "engine/simulation.h"

#include <gmock/gmock.h>

#include <numeric>
#include <stdexcept>

#include "formats/tpr.h"
#include "testing/every_device.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Recorder;

const EngineOptions untuned{.tune_pme = false};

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

// On a step that writes no frame, the update of a small system may gather the mesh's forces itself.
TEST_P(EveryDevice, FramesDoNotChangeThePath) {
  const TprFile input = read_tpr("tests/data/water.tpr");
  const auto last_positions = [&](int interval) {
    Recorder recorder(interval);
    Simulation simulation(device(), input.system, input.params, input.state, untuned, {&recorder});
    simulation.run_until(9);
    simulation.report_last_step();
    return recorder.frames.back().positions;
  };
  EXPECT_LT(testing::relative_error(last_positions(9), last_positions(1)), 1e-6);
}

/// Atoms without forces, which fly towards the middle of their box until they are about a hundred times as dense.
struct Implosion {
  static constexpr int edge = 14;
  static constexpr int steps = 200;
  static constexpr Vec3f middle{3.5, 3.5, 3.5};

  Implosion() {
    const AtomState ghost{.mass = 10};
    system = {.molecule_types = {{.atoms = {{ghost, ghost}}, .residues = {{"GAS", 1}}, .exclusions = {{}}}},
              .blocks = {{0, edge * edge * edge}},
              .lj_type_count = 1,
              .lj_table = {{}}};
    for (int k = 0; k < edge * edge * edge; ++k) {
      const Vector3<int> cell{k % edge, k / edge % edge, k / edge / edge};
      state.positions.push_back(narrow(Vec3{cell.x + 0.5, cell.y + 0.5, cell.z + 0.5} / 2));
      state.velocities.push_back((middle - state.positions.back()) *
                                 static_cast<float>(0.8 / steps / params.time_step));
    }
  }

  /// Leap-frog's path, under a constant force.
  Vec3f position_at(AtomId atom, std::int64_t step, Vec3f force = {}) const {
    const auto time = static_cast<float>(static_cast<double>(step) * params.time_step);
    return state.positions[atom] + state.velocities[atom] * time +
           force / 10 * (time * (time + static_cast<float>(params.time_step)) / 2);
  }

  System system;
  RunParams params{.nonbonded = {.coulomb = CoulombKind::cutoff},
                   .pair_list = {.interval = 10, .radius = 1.1, .energy_tolerance = -1},
                   .thermostat = {.groups = {{.degrees_of_freedom = 3.0 * edge * edge * edge}}}};
  State state{.box = {{{7, 0, 0}, {0, 7, 0}, {0, 0, 7}}}};
};

TEST_P(EveryDevice, AListThatFillsUpGrowsAndTheRunGoesOn) {
  const Implosion input;
  Recorder recorder(50);
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {&recorder});
  simulation.run_until(Implosion::steps);
  simulation.report_last_step();
  EXPECT_THAT(recorder.steps(), ElementsAre(0, 50, 100, 150, 200));
  for (AtomId atom = 0; atom < input.system.atom_count(); ++atom) {
    ASSERT_LT(length(recorder.frames.back().positions[atom] - input.position_at(atom, Implosion::steps)), 1e-4);
  }
}

constexpr Vec3f wind{0, 0, 20};

/// Blows on atom 0, and at every other step watches one more atom.
class Wind final : public HostForce {
 public:
  explicit Wind(const Implosion& input) : input_(&input) {}

  bool has_energy() const override { return true; }
  int most_atoms() const override { return 2; }
  std::span<const AtomId> atoms_at(std::int64_t step) override {
    atoms_.assign(step % 2, static_cast<AtomId>(step));
    atoms_.push_back(0);
    return atoms_;
  }

  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions,
                 std::span<Vec3f> forces) override {
    if (step == failing_step) throw std::domain_error("no wind");
    seen.push_back(step);
    EXPECT_EQ(box, input_->state.box);
    for (std::size_t k = 0; k < atoms_.size(); ++k) {
      EXPECT_LT(length(positions[k] - input_->position_at(atoms_[k], step, atoms_[k] == 0 ? wind : Vec3f{})), 1e-4);
    }
    forces.back() = wind;
    return {.energy = static_cast<double>(step), .virial = {{{3, 0, 0}, {}, {}}}, .ends_run = step == last_step};
  }

  std::vector<std::int64_t> seen;
  std::int64_t failing_step = -1, last_step = -1;

 private:
  const Implosion* input_;
  std::vector<AtomId> atoms_;
};

std::vector<std::int64_t> steps_up_to(std::int64_t last) {
  std::vector<std::int64_t> all(last + 1);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST_P(EveryDevice, AHostForceSeesEachStepOnceThoughBatchesAreRepeated) {
  const Implosion input;
  Wind force(input);
  Recorder last(0);
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {&last}, {&force});
  simulation.run_until(Implosion::steps);
  simulation.report_last_step();
  EXPECT_EQ(force.seen, steps_up_to(Implosion::steps));
  EXPECT_EQ(last.frames.back().forces[0], wind);
  EXPECT_EQ(*last.frames.back().energy("Potential"), Implosion::steps);
  EXPECT_EQ(*last.frames.back().energy("Vir-XX"), 3);
}

TEST_P(EveryDevice, AHostForceFailsOrEndsTheRunAtItsOwnStep) {
  const Implosion input;
  Wind force(input);
  force.failing_step = 7;
  force.last_step = 23;
  Recorder last(0);
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {&last}, {&force});
  EXPECT_THROW(simulation.run_until(30), std::domain_error);
  EXPECT_EQ(simulation.step(), 7);
  force.failing_step = -1;
  simulation.run_until(30);
  simulation.report_last_step();
  EXPECT_EQ(force.seen, steps_up_to(23));
  EXPECT_LT(length(last.frames.back().positions[0] - input.position_at(0, 23, wind)), 1e-5);
  EXPECT_EQ(*last.frames.back().energy("External"), 23);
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
