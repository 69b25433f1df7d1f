#include "forces/pull/pull.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "base/error.h"
#include "forces/pull/layout.h"
#include "forces/pull/settings.h"
#include "formats/tpr.h"
#include "formats/xdr_reader.h"
#include "report/table_reporter.h"
#include "testing/every_device.h"
#include "testing/recorded.h"
#include "testing/term_rig.h"

namespace octomd {
namespace {

/// tests/data/pull.tpr, which has every geometry and potential.
class Pull : public EveryDevice {
 protected:
  void build() {
    domain = std::make_unique<Domain>(device(), input.system, input.params);
    term = pull_module.make(*domain, input.system, input.params);
    term->start(input.state);
  }
  testing::TermResult evaluate(const State& state) const {
    return testing::evaluate_terms(*domain, {term.get()}, state);
  }
  Frame frame_of(const State& state) const {
    Frame frame;
    domain->registry.sample(evaluate(state).record, frame);
    return frame;
  }
  /// Leaves one umbrella on the distance from an absolute reference at the origin to group 1.
  void pull_from_origin(std::vector<int> atoms) {
    pull.groups[1] = {.atoms = std::move(atoms)};
    pull.coordinates = {{.groups = {0, 1}, .k_a = 1}};
  }

  TprFile input = read_tpr("tests/data/pull.tpr");
  PullParams& pull = *input.params.modules.find<PullParams>();
  std::unique_ptr<Domain> domain;
  std::unique_ptr<ForceTerm> term;
};
RUN_ON_EVERY_DEVICE(Pull);

TEST_P(Pull, EnergyAndFilesAreThoseOfGromacs) {
  build();
  const testing::TermResult result = evaluate(input.state);
  EXPECT_EQ(result.status.trouble, trouble_none);
  EXPECT_NEAR(result.energy, testing::recorded_energies("pull").at("COM Pull En."), 0.01);

  for (const ModuleTable& table : pull.tables()) {
    const std::string name = std::string(table.file) + ".xvg";
    const std::string path = ::testing::TempDir() + std::to_string(getpid()) + name;
    OutputFile file(path);
    file.start_empty({});
    TableReporter(file, pull, table, true).report(frame_of(input.state));
    const testing::XvgFile ours = testing::read_xvg(path), theirs = testing::read_xvg("tests/data/" + name);
    std::filesystem::remove(path);
    EXPECT_EQ(ours.legends, theirs.legends);
    ASSERT_EQ(ours.rows.at(0).size(), theirs.rows.at(0).size());
    for (std::size_t k = 0; k < ours.rows[0].size(); ++k) {
      EXPECT_NEAR(ours.rows[0][k], theirs.rows[0][k], 2e-5 * std::max(std::abs(theirs.rows[0][k]), 1.0)) << k;
    }
  }
}

TEST_P(Pull, ForcesAreTheGradientOfTheEnergy) {
  pull.coordinates[0].direction = {0.3, 0.2, -1};
  for (const PullCoordinate& coordinate : std::vector(pull.coordinates)) {
    pull.coordinates = {coordinate};
    build();
    const std::vector<Vec3f> forces = evaluate(input.state).forces;
    // Along a fixed pattern that moves every atom differently.
    const auto shift = [](std::size_t atom) {
      const auto k = static_cast<double>(atom);
      return Vec3{std::sin(0.21 * k), std::cos(0.13 * k), std::sin(0.08 * k + 1)};
    };
    const auto energy_at = [&](double distance) {
      State moved = input.state;
      for (std::size_t atom = 0; atom < forces.size(); ++atom) moved.positions[atom] += narrow(shift(atom) * distance);
      return evaluate(moved).energy;
    };
    double work = 0;
    for (std::size_t atom = 0; atom < forces.size(); ++atom) work += dot(widen(forces[atom]), shift(atom));
    constexpr double h = 2e-3;
    EXPECT_NEAR(work, (energy_at(-h) - energy_at(h)) / (2 * h), 1e-3 * std::abs(work) + 0.01)
        << static_cast<int>(coordinate.geometry);
  }
}

TEST_P(Pull, ADistanceIsTheShortestInADodecahedron) {
  input.state.box = {{{4, 0, 0}, {0, 4, 0}, {2, 2, 2.828427}}};
  input.state.positions[0] = {0.1F, 0.2F, 1.8F};
  pull_from_origin({0});
  build();
  EXPECT_NEAR(frame_of(input.state).samples.at("pull")[pull_value_entry], length(Vec3{0.1, 0.2, 1.8}), 1e-6);
}

TEST_P(Pull, GroupsHalfABoxApartAreReported) {
  input.state.positions[0] = narrow(input.state.box[2] * 0.495);
  pull_from_origin({0});
  build();
  const Registry::Explanation* cause = domain->registry.explanation(evaluate(input.state).status.trouble);
  ASSERT_NE(cause, nullptr);
  EXPECT_TRUE(cause->what.ends_with("half a box away from its partner"));
}

TEST_P(Pull, AWideGroupFollowsItsCentreThroughARestart) {
  // 600 atoms in a row, more than half a box long. The reference atom starts in the middle and ends up at the edge.
  std::vector<int> atoms(600);
  std::iota(atoms.begin(), atoms.end(), 0);
  pull_from_origin(atoms);
  pull.follows_previous_centre = true;
  State& state = input.state;
  for (const int atom : atoms) state.positions[atom] = narrow({atom == 0 ? 0 : 0.9 * std::sin(atom), 0.5, 0.5});
  build();
  const double before = frame_of(state).samples.at("pull")[pull_centre_entries + 3];
  domain->registry.save(state);
  build();
  state.positions[0].x = 0.9F;
  EXPECT_NEAR(frame_of(state).samples.at("pull")[pull_centre_entries + 3], before, 0.01);

  state.forget_path();
  pull.follows_previous_centre = false;
  build();
  EXPECT_GT(std::abs(frame_of(state).samples.at("pull")[pull_centre_entries + 3] - before), 0.3);
}

TEST(Tpr, EveryTruncationIsRefused) {
  const std::vector<unsigned char> bytes = read_file("fuzz/seeds/pull.tpr");
  ASSERT_TRUE(parse_tpr(bytes, "whole").unsupported.empty());
  // The last three bytes may be padding.
  for (std::size_t size = 0; size + 4 <= bytes.size(); ++size) {
    EXPECT_THROW(parse_tpr(std::span(bytes).first(size), "cut"), Error) << size;
  }
}

}  // namespace
}  // namespace octomd
