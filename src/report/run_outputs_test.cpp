#include "report/run_outputs.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "base/error.h"
#include "formats/trajectory_reader.h"
#include "report/whole_molecules.h"
#include "testing/scratch_folder.h"

namespace octomd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr int atoms = 12;
constexpr Box box = {{{3, 0, 0}, {1, 3, 0}, {-1, 1.25, 3}}};

/// One chain, whose bonds are listed out of order, and whose ends share a restraint.
System chain() {
  MoleculeType type{.atoms = std::vector<Atom>(atoms, {.name = "C"}), .residues = {{"POL", 1}}};
  type.interactions.push_back({.kind = InteractionKind::distance_restraint, .atoms = {0, atoms - 1, -1, -1, -1}});
  for (int atom = atoms - 1; atom > 0; --atom) {
    const auto kind = atom % 2 == 0 ? InteractionKind::bond : InteractionKind::constraint;
    type.interactions.push_back({.kind = kind, .atoms = {atom, atom - 1, -1, -1, -1}});
  }
  return {.name = "Chain", .molecule_types = {type}, .blocks = {{.type = 0, .count = 1}}};
}

/// Stands in for the engine: what happens at a step depends on its number alone.
State state_at(std::int64_t step) {
  State state{.step = step, .box = box};
  for (int atom = 0; atom < atoms; ++atom) {
    state.positions.push_back(narrow({0.4 * atom, 0.3 * atom + std::sin(step), 0.35 * atom}));
    state.velocities.push_back(narrow({std::cos(step + atom), 0, 1}));
  }
  state.coupling = {.nose_hoover_xi = {0.1, 0.2},
                    .nose_hoover_velocity = {0.3, 0.4},
                    .box_velocity = {{{0.5, 0, 0}, {0.25, 1, 0}, {0, 0, 2}}},
                    .box_shape = {{{0, 0, 0}, {0.5, 1, 0}, {0, 0, 1}}},
                    .previous_pressure = {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}},
                    .half_step_kinetic = {box, Matrix3{}},
                    .half_step_kinetic_slope = 1.5};
  return state;
}

void report(RunOutputs& outputs, StepPlace place) {
  const State state = state_at(place.step);
  const Frame frame{.place = place,
                    .time = 0.002 * static_cast<double>(place.step),
                    .box = box,
                    .energies = {{"Potential", "kJ/mol", std::sin(place.step)}, {"Pressure", "bar", 1.0 * place.step}},
                    .positions = state.positions,
                    .velocities = state.velocities,
                    .forces = state.velocities};
  for (Reporter* reporter : outputs.reporters()) {
    if (reporter->needs(place).any()) reporter->report(frame);
  }
}

class Outputs : public ::testing::Test {
 protected:
  Outputs() {
    input.system = chain();
    input.origin.release_year = 2026;
    input.state = state_at(0);
    input.params.thermostat = {.kind = ThermostatKind::nose_hoover, .groups = {{}, {}}};
    input.params.barostat.kind = BarostatKind::parrinello_rahman;
    input.params.output = {
        .positions = 20, .velocities = 30, .compressed = 10, .log = 50, .energy = 25, .energy_calculation = 5};
  }

  OutputOptions options(const std::string& name) const {
    const auto path = [&](const char* extension) { return folder / (name + extension); };
    return {.names = {path(".log"), path(".edr"), path(".trr"), path(".xtc"), path(".gro"), path(".cpt")}};
  }

  /// Runs to `last`, as mdrun does, from the start or from the run's checkpoint.
  void run(const std::string& name, std::int64_t last, bool continues = false) {
    std::optional<Checkpoint> checkpoint;
    if (continues) checkpoint = read_checkpoint(folder / (name + ".cpt"), input, "run.tpr");
    input.state = checkpoint ? checkpoint->state : state_at(0);
    RunOutputs outputs(input, input.state, options(name), checkpoint ? &*checkpoint : nullptr);
    outputs.start();
    for (std::int64_t step = input.state.step; step <= last; ++step) {
      if (step == last) outputs.write_checkpoint(outputs.take_checkpoint(state_at(step)));
      report(outputs, {step, step == input.state.step, step == last});
    }
    outputs.write_final_structure();
  }

  Checkpoint reread(std::string_view bytes) const {
    return read_checkpoint(folder.write("copy.cpt", bytes), input, "run.tpr");
  }

  std::map<std::string, std::string> all_files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      files[entry.path().filename()] = folder.read(entry.path().filename().string());
    }
    return files;
  }

  testing::ScratchFolder folder;
  TprFile input;
};

TEST_F(Outputs, ARunInPiecesWritesTheSameBytesAsOneInOneGo) {
  run("whole", 100);
  run("pieces", 0);
  for (const int stop : {13, 25, 26, 60, 100, 100}) run("pieces", stop, true);
  for (const std::string extension : {".edr", ".trr", ".xtc", ".gro"}) {
    EXPECT_FALSE(folder.read("whole" + extension).empty());
    EXPECT_EQ(folder.read("pieces" + extension), folder.read("whole" + extension)) << extension;
  }
}

TEST_F(Outputs, ARestartCutsOffWhatFollowsTheCheckpoint) {
  run("whole", 40);
  run("torn", 15);
  folder.write("torn.xtc", folder.read("torn.xtc") + "half a frame");
  run("torn", 40, true);
  EXPECT_EQ(folder.read("torn.xtc"), folder.read("whole.xtc"));
}

TEST_F(Outputs, ARestartRefusesFilesThatAreNotTheCheckpointsAndTouchesNone) {
  run("a", 33);
  const std::string trr = folder.read("a.trr");
  const auto expect_refusal = [&](const char* message) {
    const auto before = all_files();
    EXPECT_THAT([&] { run("a", 50, true); }, ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_EQ(all_files(), before);
  };
  folder.write("a.trr", trr.substr(0, 100));
  expect_refusal("a.trr: it has 100 bytes");
  folder.write("a.trr", '!' + trr.substr(1));
  expect_refusal("a.trr: it has been changed");
  std::filesystem::remove(folder / "a.trr");
  expect_refusal("a.trr: it is missing");
}

TEST_F(Outputs, ASecondRunThatSharesAnyFileIsRefused) {
  RunOutputs first(input, input.state, options("a"), nullptr);
  first.start();
  OutputOptions second = options("b");
  second.names.xtc = folder / "a.xtc";
  const auto before = all_files();
  EXPECT_THAT([&] { RunOutputs(input, input.state, second, nullptr); },
              ThrowsMessage<Error>(HasSubstr("another run is writing")));
  EXPECT_EQ(all_files(), before);
}

TEST_F(Outputs, OldFilesAreKeptUpToTheLimitOfBackups) {
  run("a", 10);
  const auto old = all_files();
  run("a", 20);
  EXPECT_EQ(folder.read("#a.xtc.1#"), old.at("a.xtc"));
  EXPECT_EQ(folder.read("#a.gro.1#"), old.at("a.gro"));
  EXPECT_EQ(folder.read("a_prev.cpt"), old.at("a.cpt"));

  OutputOptions limited = options("a");
  limited.backup_limit = 1;
  EXPECT_THAT([&] { RunOutputs(input, input.state, limited, nullptr); },
              ThrowsMessage<Error>(HasSubstr("it has 1 backups")));
}

TEST_F(Outputs, AMinimisersResultIsTheLastFrame) {
  OutputOptions minimising = options("a");
  minimising.kind = RunKind::minimisation;
  RunOutputs outputs(input, input.state, minimising, nullptr);
  outputs.start();
  for (const StepPlace place : {StepPlace{0, true, false}, {7}, {20}, {23, false, true}}) report(outputs, place);

  TrajectoryReader reader(folder / "a.trr");
  std::vector<std::int64_t> steps;
  while (const auto frame = reader.next()) steps.push_back(frame->step.value());
  EXPECT_THAT(steps, ElementsAre(0, 20, 23));
}

TEST_F(Outputs, ACheckpointKeepsTheStateInTheFormatOfEveryRelease) {
  const State written = state_at((std::int64_t{1} << 40) + 3);
  for (input.origin.release_year = 2018; input.origin.release_year <= 2026; ++input.origin.release_year) {
    const Checkpoint read = reread(encode_checkpoint({.state = written, .simulation_part = 4}, input));
    EXPECT_EQ(read.simulation_part, 4);
    EXPECT_TRUE(read.state.is_restart);
    EXPECT_EQ(read.state.step, written.step);
    EXPECT_EQ(read.state.box, written.box);
    EXPECT_EQ(read.state.positions, written.positions);
    EXPECT_EQ(read.state.velocities, written.velocities);
    EXPECT_TRUE(read.state.coupling == written.coupling);
  }
}

TEST_F(Outputs, ACheckpointOfAnotherRunIsRefusedWithTheDifference) {
  const std::string bytes = encode_checkpoint({.state = state_at(1)}, input);
  const auto expect_refusal = [&](const char* message) {
    EXPECT_THAT([&] { reread(bytes); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  input.params.barostat.kind = BarostatKind::c_rescale;
  expect_refusal("barostat");
  input.params.method = StochasticDynamics{};
  expect_refusal("another integrator");
  input.system.blocks[0].count = 2;
  expect_refusal("it holds 12 atoms, but run.tpr has 24");
}

TEST_F(Outputs, ATruncatedCheckpointIsAnErrorAndADamagedOneIsHarmless) {
  run("a", 33);
  const std::string bytes = folder.read("a.cpt");
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_THAT([&] { reread(bytes.substr(0, at)); }, ThrowsMessage<Error>(HasSubstr("copy.cpt"))) << at;
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(~damaged[at]);
    try {
      EXPECT_EQ(std::ssize(reread(damaged).state.positions), atoms);
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::input);
    }
  }
}

TEST(EnergySums, KeepASmallFluctuationBesideALargeMean) {
  EnergySums sums;
  for (const double offset : {-2, -1, 0, 1, 2}) sums.add_sample(std::vector{1e9 + offset});
  EXPECT_EQ(sums.sums.at(0), 5e9);
  EXPECT_NEAR(sums.squared_deviations.at(0), 10, 1e-6);
}

TEST(WholeMolecules, AChainLongerThanTheBoxIsRestoredFromWrappedAtoms) {
  const std::vector<Vec3f> whole = state_at(0).positions;
  std::vector<Vec3f> positions = whole;
  for (Vec3f& position : positions) position = narrow(nearest_image(box, widen(position)));
  ASSERT_NE(positions, whole);
  make_molecules_whole(chain(), box, true, positions);
  for (int atom = 0; atom < atoms; ++atom) EXPECT_LT(length(positions[atom] - whole[atom]), 1e-6) << atom;
}

}  // namespace
}  // namespace octomd
