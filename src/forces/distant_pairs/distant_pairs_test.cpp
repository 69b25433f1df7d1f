#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "base/units.h"
#include "engine/evaluator.h"
#include "testing/chains.h"
#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::HasSubstr;
using testing::make_chain;

/// From the first atom to the last, link by link.
Vec3 end_to_end(const std::vector<Vec3f>& positions, const Box& box) {
  Vec3 sum;
  for (std::size_t k = 1; k < positions.size(); ++k) sum += nearest_image(box, widen(positions[k] - positions[k - 1]));
  return sum;
}

/// A chain whose ends exclude each other is one whose ends do not, less their direct interaction.
void expect_right_exclusion(Device& device, TprFile input, const Frame& frame) {
  input.state.positions = frame.positions;
  for (std::vector<int>& partners : input.system.molecule_types[0].exclusions) partners.clear();
  const Frame included = testing::evaluate(device, input);

  const Vec3 d = end_to_end(frame.positions, input.state.box);
  const double r = length(d);
  const auto [c6, c12] = input.system.lj(0, 0);
  const bool has_lj = r < 1 || input.params.nonbonded.lj_pme;
  const double lj_shift = r < 1 && !input.params.nonbonded.lj_pme ? c12 - c6 : 0;
  const double energy = -units::coulomb / r + (has_lj ? c12 / std::pow(r, 12) - c6 / std::pow(r, 6) - lj_shift : 0);
  const double force = -units::coulomb / (r * r) + (has_lj ? 12 * c12 / std::pow(r, 13) - 6 * c6 / std::pow(r, 7) : 0);
  EXPECT_NEAR(*frame.energy("Potential"), *included.energy("Potential") - energy, 0.01) << "at " << r << " nm";
  EXPECT_LT(length(widen(frame.forces.back() - included.forces.back()) + d * (force / r)), 0.1) << "at " << r << " nm";
  if (const double* virial = frame.energy("Virial")) {
    EXPECT_NEAR(*virial, *included.energy("Virial") + force * r / 2, 0.1);
  }
}

Frame evaluated(Device& device, const TprFile& input) {
  Frame frame = testing::evaluate(device, input);
  frame.positions = input.state.positions;
  return frame;
}

// Within the cut-off, at it, beyond it, beyond half the box, near an image of the other end, and round the box.
constexpr std::array lengths{0.5, 0.9, 1.0, 1.3, 1.8, 2.6, 3.5, 7.4};

TEST_P(EveryDevice, ExcludedEndsAreRightAtAnyDistance) {
  for (const double distance : lengths) {
    const TprFile input = make_chain(70, distance, 3);
    expect_right_exclusion(device(), input, evaluated(device(), input));
  }
}

TEST_P(EveryDevice, ExcludedEndsTakeBackTheMeshsDispersion) {
  for (const double distance : {0.9, 1.3, 2.6}) {
    TprFile input = make_chain(10, distance, 3);
    input.params.nonbonded.lj_pme = LjGridRule::geometric;
    expect_right_exclusion(device(), input, evaluated(device(), input));
  }
}

TEST_P(EveryDevice, PerturbedEndsAgreeWithPlainOnes) {
  for (const double distance : lengths) {
    TprFile input = make_chain(20, distance, 3);
    const TprFile plain = input;
    input.params.free_energy = {.initial_lambda = 0};
    input.system.molecule_types[0].atoms.back().b = {.mass = 40, .lj_type = 1};
    expect_right_exclusion(device(), plain, evaluated(device(), input));
  }
}

TEST_P(EveryDevice, AListedPairIsTakenWithinItsMolecule) {
  for (const double distance : lengths) {
    TprFile input = make_chain(20, distance, 3);
    const double without = *testing::evaluate(device(), input).energy("Potential");
    input.system.interaction_params.push_back({{0, 0, 1, -1}, {0, 0, 1, -1}});
    input.system.molecule_types[0].interactions.push_back({InteractionKind::pair_nonbonded, 1, {20, 0, -1, -1, -1}});
    EXPECT_NEAR(*testing::evaluate(device(), input).energy("Potential") - without, -units::coulomb / distance, 2e-3);
  }
}

TEST_P(EveryDevice, ARingRoundTheBoxTakesTheShortestImages) {
  TprFile input = make_chain(5, 2.5, 3);
  input.system.molecule_types[0].interactions.push_back({InteractionKind::bond, 0, {5, 0, -1, -1, -1}});
  const TprFile folded = make_chain(5, 0.5, 3);
  EXPECT_NEAR(*testing::evaluate(device(), input).energy("Coulomb (SR)"),
              *testing::evaluate(device(), folded).energy("Coulomb (SR)"), 1e-3);
}

TEST_P(EveryDevice, ABondThatBreaksIsFollowedAtDefaultSettings) {
  TprFile input = make_chain(1, 0.4, 4);
  input.system.interaction_params = {{{0.4, 50, 20}, {0.4, 50, 20}}};
  input.system.molecule_types[0].interactions[0].kind = InteractionKind::morse;
  input.state.velocities[1].x = 4;
  const TprFile start = input;
  const std::vector<Frame> frames = testing::run(device(), input, 201, testing::Recorder(25));
  ASSERT_GT(length(end_to_end(frames.back().positions, start.state.box)), 1.2);
  for (const Frame& frame : frames) expect_right_exclusion(device(), start, frame);
}

TEST_P(EveryDevice, AFrameMayStretchWhatTheFirstHadClose) {
  const TprFile input = make_chain(2, 0.4, 3);
  Evaluator evaluator(device(), input.system, input.params, input.state);
  Frame frame{.positions = make_chain(2, 1.8, 3).state.positions};
  evaluator.domain().set_positions(frame.positions);
  frame.energies = evaluator.potential_energies(evaluator.evaluate());
  EXPECT_NEAR(*frame.energy("Coulomb (SR)"), *evaluated(device(), make_chain(2, 1.8, 3)).energy("Coulomb (SR)"), 1e-3);
}

TEST_P(EveryDevice, PerturbedChargesBeyondAReactionFieldAreNamed) {
  TprFile input = make_chain(4, 1.2, 3);
  input.params.nonbonded.coulomb = CoulombKind::reaction_field;
  input.params.free_energy = {.initial_lambda = 0};
  input.system.molecule_types[0].atoms[0].b.charge = 0;
  EXPECT_THAT([&] { testing::evaluate(device(), input); },
              ::testing::ThrowsMessage<Error>(HasSubstr("atom 1 (X of FLU 1) and atom 5 (X of FLU 1) exclude")));
}

TEST_P(EveryDevice, AtomsThatDoNotInteractMayCoincide) {
  TprFile input = make_chain(2, 0.6, 3);
  const Frame apart = testing::evaluate(device(), input);
  MoleculeType& ghost = input.system.molecule_types.emplace_back(testing::make_fluid({}).system.molecule_types[0]);
  ghost.atoms[0].a.lj_type = ghost.atoms[0].b.lj_type = 1;
  input.system.blocks.push_back({1, 1});
  input.state.positions.push_back(Vec3f(input.state.positions[0]));
  input.state.velocities.emplace_back();
  EXPECT_NEAR(*testing::evaluate(device(), input).energy("Potential"), *apart.energy("Potential"), 1e-3);
  for (const int interval : {0, 1}) {
    TprFile moving = input;
    moving.state.step = 1;
    testing::run(device(), moving, 3, testing::Recorder(interval));
    EXPECT_EQ(moving.state.velocities.back(), Vec3f{});
  }
}

}  // namespace
}  // namespace octomd
