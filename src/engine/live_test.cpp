// A simulation changes in place, and is then what a fresh one would be.
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "domain/domain.h"
#include "formats/cpt.h"
#include "testing/every_device.h"
#include "testing/forwarding_device.h"
#include "testing/runs.h"
#include "testing/scratch_folder.h"

namespace octomd {
namespace {

using testing::relative_error;

class CountingDevice final : public testing::ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  int plans = 0;

 private:
  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    ++plans;
    return ForwardingDevice::prepare_tasks(std::move(plan));
  }
};

constexpr FrameFields everything{true, true, true, true};
const EngineOptions untuned{.tune_pme = false};

/// Water in which one molecule loses its charges and its LJ over five states.
TprFile vanishing_water() {
  TprFile input = read_tpr("tests/data/water.tpr");
  System& system = input.system;
  const int ghost = system.lj_type_count++;
  std::vector<LennardJones> table(static_cast<std::size_t>(system.lj_type_count) * system.lj_type_count);
  for (int k = 0; k < ghost * ghost; ++k) table[k / ghost * system.lj_type_count + k % ghost] = system.lj_table[k];
  system.lj_table = table;
  MoleculeType solute = system.molecule_types[0];
  for (Atom& atom : solute.atoms) atom.b = {.mass = atom.a.mass, .lj_type = ghost};
  system.molecule_types.push_back(solute);
  system.blocks = {{1, 1}, {0, system.blocks[0].count - 1}};
  FreeEnergyParams& settings = input.params.free_energy.emplace(FreeEnergyParams{.initial_state = 1});
  settings.lambdas.fill({0, 0.25, 0.5, 0.75, 1});
  settings.separate_derivative[0] = true;
  settings.soft_core.alpha = 0.5;
  input.params.nonbonded.dispersion_correction = DispersionCorrection::energy_and_pressure;
  return input;
}

void expect_same(const Frame& found, const Frame& fresh) {
  ASSERT_EQ(found.energies.size(), fresh.energies.size());
  for (std::size_t k = 0; k < fresh.energies.size(); ++k) {
    const auto& [name, unit, value] = fresh.energies[k];
    EXPECT_EQ(found.energies[k].name, name);
    if (unit == "kJ/mol" || unit == "K") {
      EXPECT_NEAR(found.energies[k].value, value, 0.05 + 2e-5 * std::abs(value)) << name;
    }
  }
  EXPECT_LT(relative_error(found.forces, fresh.forces), 1e-4);
}

Frame first_frame(Device& device, const TprFile& input, const State& state) {
  testing::Recorder recorder(0);
  Simulation(device, input.system, input.params, state, untuned, {&recorder}).report_last_step();
  return recorder.frames.at(0);
}

TEST_P(EveryDevice, ChangingLambdaBuildsNoPlanAndGivesTheEnergiesOfAFreshRun) {
  TprFile input = vanishing_water();
  CountingDevice counting(device());
  Simulation simulation(counting, input.system, input.params, input.state, untuned, {});
  simulation.evaluate(everything);
  const State state = simulation.state();
  const int plans = counting.plans;
  for (const int lambda_state : {2, 4, 0, 3}) {
    input.params.free_energy.value().initial_state = lambda_state;
    simulation.follow_parameters();
    expect_same(simulation.evaluate(everything), first_frame(device(), input, state));
  }
  EXPECT_EQ(counting.plans, plans);
}

TEST_P(EveryDevice, ARunThatLeavesAnEndStateGetsTheMeshOfTheOther) {
  TprFile input = vanishing_water();
  int& lambda_state = input.params.free_energy.value().initial_state;
  lambda_state = 0;
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {});
  const State start = simulation.state();
  simulation.run_until(5);
  lambda_state = 3;
  simulation.follow_parameters();
  simulation.set_state(start);
  simulation.run_until(5);
  input.state = start;
  TprFile fresh = input;
  testing::run(device(), fresh, 5);
  EXPECT_LT(relative_error(simulation.state().velocities, fresh.state.velocities), 1e-4);
}

TEST_P(EveryDevice, QuestionsAndChangesBuildNoPlanAfterTheirFirstUse) {
  TprFile input = read_tpr("tests/data/water.tpr");
  input.params.thermostat.kind = ThermostatKind::v_rescale;
  input.params.thermostat.interval = 5;
  CountingDevice counting(device());
  Simulation simulation(counting, input.system, input.params, input.state, untuned, {});
  State start = simulation.state();
  start.step = 1000;
  int plans = 0;
  for (int round = 0; round < 3; ++round) {
    plans = counting.plans;
    input.params.thermostat.groups[0].temperature = 280 + 20 * round;
    input.params.seed = round;
    simulation.follow_parameters();
    simulation.set_state(start);
    simulation.run_until(1007);
    const Frame asked = simulation.evaluate(everything);
    simulation.run_until(1012);

    TprFile fresh = input;
    fresh.state = start;
    const std::vector<Frame> frames = testing::run(device(), fresh, 12, testing::Recorder(1007));
    expect_same(asked, frames.at(0));
    EXPECT_LT(relative_error(simulation.state().velocities, fresh.state.velocities), 1e-3);
  }
  EXPECT_EQ(counting.plans, plans);
}

TEST_P(EveryDevice, ShortRunsOfAnyLengthBuildNoPlanAfterTheFirstAndReportAsALongOne) {
  TprFile input = read_tpr("tests/data/water.tpr");
  input.params.output.energy_calculation = 10;
  input.state.step = 1000;
  CountingDevice counting(device());
  testing::Recorder recorder(10, {.energies = true});
  Simulation simulation(counting, input.system, input.params, input.state,
                        {.tune_pme = false, .expects_short_calls = true}, {&recorder});
  simulation.run_until(1003);
  simulation.evaluate(everything);
  const int plans = counting.plans;
  for (const int end : {1004, 1031, 1038, 1062, 1117}) {
    simulation.run_until(end);
    simulation.evaluate(everything);
  }
  EXPECT_EQ(counting.plans, plans);

  const std::vector<Frame> whole = testing::run(device(), input, 70, testing::Recorder(10, {.energies = true}));
  for (int k = 0; k < 7; ++k) {
    EXPECT_EQ(recorder.frames.at(k).place.step, whole.at(k).place.step);
    EXPECT_NEAR(*recorder.frames[k].energy("Potential"), *whole[k].energy("Potential"), 0.5);
  }
}

TEST_P(EveryDevice, TheModulesForcesAddUpToTheWhole) {
  const TprFile input = read_tpr("examples/demo.tpr");
  Simulation simulation(device(), input.system, input.params, input.state, untuned, {});
  const Frame whole = simulation.evaluate(everything);
  EXPECT_THAT(simulation.module_names(), ::testing::IsSupersetOf({"mesh", "nonbonded"}));
  std::vector<Vec3f> forces(whole.forces.size());
  double potential = 0;
  for (const std::string& name : simulation.module_names()) {
    const Frame part = simulation.evaluate(everything, std::vector{name});
    potential += *part.energy("Potential");
    for (std::size_t atom = 0; atom < forces.size(); ++atom) forces[atom] += part.forces[atom];
  }
  EXPECT_NEAR(potential, *whole.energy("Potential"), 0.1);
  EXPECT_LT(relative_error(forces, whole.forces), 1e-5);
  EXPECT_THAT([&] { simulation.evaluate(everything, std::vector<std::string>{"mash"}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("no module 'mash'")));
}

TEST_P(EveryDevice, WhatAModuleDeclaresAsStateIsRolledBackSavedAndCheckpointed) {
  TprFile input = read_tpr("tests/data/water.tpr");
  Domain domain(device(), input.system, input.params);
  const std::size_t kept = domain.kept().size();
  const Buffer<double> hills = domain.registry.state("bias/hills", 3, ModuleState::Owner::simulation);
  EXPECT_EQ(domain.kept().size(), kept + 1);
  device().write(hills, {1.5, -2, 1e-9});
  domain.registry.save(input.state);

  const std::string bytes = encode_checkpoint({.state = input.state}, input);
  const testing::ScratchFolder folder;
  device().write(hills, {0, 0, 0});
  domain.registry.load(read_checkpoint(folder.write("whole.cpt", bytes), input, "the input").state);
  EXPECT_THAT(device().read(hills), ::testing::ElementsAre(1.5, -2, 1e-9));
  EXPECT_THROW(read_checkpoint(folder.write("cut.cpt", bytes.substr(0, bytes.size() - 8)), input, "the input"), Error);
}

}  // namespace
}  // namespace octomd
