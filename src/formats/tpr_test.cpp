#include "formats/tpr.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "base/error.h"
#include "formats/xdr_reader.h"
#include "model/atom_labels.h"
#include "model/check.h"

// Expected values are those of the .mdp files, and of the force fields' own files.
namespace octomd {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;
using Bytes = std::vector<unsigned char>;

const TprFile& demo() {
  static const TprFile file = read_tpr("examples/demo.tpr");
  return file;
}

auto fails_with(const char* words) { return ThrowsMessage<Error>(AllOf(HasSubstr("x.tpr"), HasSubstr(words))); }
auto parsing(const Bytes& bytes) {
  return [bytes] { parse_tpr(bytes, "x.tpr"); };
}

/// Where the header has the format version: after the release's name and the precision.
std::size_t version_offset(const Bytes& bytes) { return 8 + std::size_t{(bytes[7] + 3U) / 4} * 4 + 4; }

TEST(Tpr, SettingsAreThoseOfTheMdpFile) {
  const RunParams& params = demo().params;
  EXPECT_THAT(demo().unsupported, IsEmpty());
  EXPECT_EQ(demo().origin.release_year, 2026);
  EXPECT_TRUE(std::holds_alternative<LeapFrog>(params.method));
  EXPECT_EQ(params.time_step, 0.002);
  EXPECT_EQ(params.step_count, 1000);
  EXPECT_EQ(params.output.log, 500);
  EXPECT_EQ(params.output.compressed, 100);
  EXPECT_EQ(params.nonbonded.coulomb, CoulombKind::ewald);
  EXPECT_EQ(params.nonbonded.lj_cutoff, 0.9F);
  EXPECT_EQ(params.nonbonded.dispersion_correction, DispersionCorrection::energy_and_pressure);
  EXPECT_EQ(params.thermostat.kind, ThermostatKind::v_rescale);
  EXPECT_EQ(params.thermostat.groups.at(0).temperature, 300);
  EXPECT_EQ(params.barostat.kind, BarostatKind::c_rescale);
  EXPECT_EQ(params.barostat.compressibility[2].z, 4.5e-5F);
  EXPECT_FALSE(params.constraints.constrain_start);
}

TEST(Tpr, WaterIsThatOfTheForceField) {
  const System system = read_tpr("tests/data/walls.tpr").system;
  EXPECT_EQ(system.atom_count(), 3 * 216);
  const MoleculeType& water = system.molecule_types.at(0);
  EXPECT_EQ(water.atoms.at(0).a.charge, -0.8476F);
  EXPECT_EQ(water.atoms.at(2).a.mass, 1.008F);
  EXPECT_THAT(water.exclusions, ElementsAre(ElementsAre(1, 2), ElementsAre(0, 2), ElementsAre(0, 1)));
  const Interaction& settle = water.interactions.at(0);
  EXPECT_EQ(settle.kind, InteractionKind::settle);
  EXPECT_THAT(settle.atoms, ElementsAre(0, 1, 2, -1, -1));
  EXPECT_EQ(system.interaction_params[settle.params].a[1], 0.1633F);
  const int oxygen = water.atoms[0].a.lj_type;
  EXPECT_NEAR(system.lj(oxygen, oxygen).c6, 4 * 0.650629 * std::pow(0.316557, 6), 1e-8);
}

TEST(Tpr, BondsHaveAboutTheLengthsOfTheirParameters) {
  int count = 0;
  demo().system.for_each_interaction([&](const Interaction& bond) {
    if (bond.kind != InteractionKind::bond && bond.kind != InteractionKind::constraint) return;
    const State& state = demo().state;
    const Vec3 link = nearest_image(state.box, widen(state.positions[bond.atoms[0]] - state.positions[bond.atoms[1]]));
    EXPECT_NEAR(length(link), demo().system.interaction_params[bond.params].a[0], 0.012);
    ++count;
  });
  EXPECT_EQ(count, 59);  // The peptide is a tree of 60 atoms.
}

TEST(Tpr, SolventIsNumberedOnFromThePeptide) {
  const AtomLabels labels(demo().system);
  EXPECT_EQ(labels.describe(33), "atom 34 (OG of SER 4)");
  EXPECT_EQ(labels.describe(60), "atom 61 (OW of SOL 8)");
  EXPECT_EQ(labels.describe(65), "atom 66 (HW2 of SOL 9)");
}

TEST(Tpr, AllRefusalsComeAtOnce) {
  const TprFile file = read_tpr("tests/data/refused.tpr");
  EXPECT_THAT(file.unsupported,
              ElementsAre("integrator = md-vv-avek", "coulombtype = Ewald", "tcoupl = andersen-massive", "deform",
                          "pull-coord1-type = external-potential", "pull-coord2-geometry = transformation", "awh = yes",
                          "rotation = yes", "swapcoords = Z"));
  // It comes last in the file, so all the refused sections have been passed rightly.
  EXPECT_EQ(file.params.electric_field[1].omega, 10);
}

TEST(Tpr, FreeEnergyIsReadThoughRefused) {
  const TprFile file = read_tpr("tests/data/expanded.tpr");
  EXPECT_THAT(file.unsupported, ElementsAre("free-energy = expanded", "simulated-tempering = yes",
                                            "density-guided-simulation-active = yes"));
  const FreeEnergyParams params = file.params.free_energy.value_or(FreeEnergyParams{});
  EXPECT_EQ(params.initial_state, 1);
  EXPECT_THAT(params.lambdas[static_cast<int>(LambdaKind::lj)], ElementsAre(0, 0, 0.25, 1));
  EXPECT_EQ(params.soft_core.gapsys_sigma, 0.25);
  EXPECT_EQ(params.output_interval, 200);
}

TEST(Tpr, OtherFilesAreNamedForWhatTheyAre) {
  EXPECT_THAT([] { read_tpr("nowhere/x.tpr"); }, fails_with("No such file"));
  EXPECT_THAT(parsing({}), fails_with("is empty"));
  EXPECT_THAT(parsing(read_file("examples/demo.mdp")), fails_with("is not a GROMACS run input"));
  Bytes bytes = read_file("examples/demo.tpr");
  for (const int version : {110, 139}) {
    bytes[version_offset(bytes) + 3] = static_cast<unsigned char>(version);
    EXPECT_THAT(parsing(bytes), fails_with("octomd reads versions 112 to 138"));
  }
}

TEST(Tpr, ATruncatedFileSaysSo) {
  const Bytes whole = read_file("tests/data/walls.tpr");
  // The last three bytes may be padding.
  for (std::ptrdiff_t size = 9; size < std::ssize(whole) - 3; size += size < 200 ? 1 : 97) {
    EXPECT_THAT(parsing({whole.begin(), whole.begin() + size}), fails_with("truncated")) << size;
  }
}

TEST(Tpr, ADamagedFileGivesAnErrorOrAUsableModel) {
  std::mt19937 random(1);
  int refused = 0;
  for (const char* name : {"tests/data/walls.tpr", "tests/data/refused.tpr", "tests/data/pull.tpr"}) {
    const Bytes whole = read_file(name);
    for (int trial = 0; trial < 2000; ++trial) {
      Bytes bytes = whole;
      // The middle of a file is coordinates, where almost any bytes will do.
      const std::size_t place = random() % (whole.size() / 4);
      bytes[trial % 2 == 0 ? place : whole.size() - 1 - place] = static_cast<unsigned char>(random());
      try {
        const TprFile file = parse_tpr(bytes, "x.tpr");
        ASSERT_EQ(std::ssize(file.state.positions), file.system.atom_count());
        file.system.for_each_interaction([&](const Interaction& interaction) {
          ASSERT_LT(std::ranges::max(interaction.atoms), file.system.atom_count());
          ASSERT_LT(interaction.params, std::ssize(file.system.interaction_params));
        });
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), HasSubstr("x.tpr"));
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(CheckInput, NamesTheValueThatNoRunCouldUse) {
  using Change = std::function<void(TprFile&)>;
  const std::vector<std::pair<const char*, Change>> cases = {
      {"position of atom 34 (OG of SER 4)", [](TprFile& f) { f.state.positions[33].y = NAN; }},
      {"the box measures", [](TprFile& f) { f.state.box[1].y = 0; }},
      {"too skewed", [](TprFile& f) { f.state.box[1].x = 2; }},
      {"this box allows at most", [](TprFile& f) { f.params.nonbonded.lj_cutoff = 1.4; }},
      {"dt is 0", [](TprFile& f) { f.params.time_step = 0; }},
      {"pme-order is 2", [](TprFile& f) { f.params.pme.order = 2; }},
      {"nstpcouple is 0", [](TprFile& f) { f.params.barostat.interval = 0; }},
      {"has mass 0", [](TprFile& f) { f.system.molecule_types[0].atoms[0].a.mass = 0; }},
      {"not mutual", [](TprFile& f) { f.system.molecule_types[0].exclusions[0].clear(); }},
      {"do not match tc-grps", [](TprFile& f) { f.params.thermostat.groups.clear(); }},
  };
  for (const auto& [words, change] : cases) {
    TprFile file = demo();
    change(file);
    EXPECT_THAT([&] { check_input(file.system, file.params, file.state); }, ThrowsMessage<Error>(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace octomd
