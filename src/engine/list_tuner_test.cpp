#include "engine/list_tuner.h"

#include <gmock/gmock.h>

#include <bit>
#include <string>

#include "base/units.h"
#include "model/check.h"
#include "pairs/core_radii.h"
#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/forwarding_device.h"
#include "testing/restless_fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST_P(EveryDevice, NoPairIsMissedInRandomFluidsAtDefaultSettings) {
  // Each fluid has kernels of its own, which only the CPU need not compile.
  for (unsigned seed = device().is_cpu() ? 0 : 22; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const TprFile input = testing::restless_fluid(seed, 216);
    if (device().is_cpu()) testing::expect_no_pair_is_missed(device(), input, 300, 1);
    testing::expect_no_pair_is_missed(device(), input, 1000, 50);
  }
}

/// It leaves a small system bound by latency.
testing::DisguisedDevice as_large_gpu(Device& device) {
  return {device, [](DeviceProperties& properties) {
            properties.has_graphs = true;
            properties.compute_units = std::max(properties.compute_units, 16);
          }};
}

TEST_P(EveryDevice, NoPairIsMissedWhenPruningAhead) {
  testing::DisguisedDevice gpu = as_large_gpu(device());
  int tried = 0;
  for (unsigned seed = 0; seed < 100 && tried < (device().is_cpu() ? 12 : 1); ++seed) {
    SCOPED_TRACE(seed);
    const TprFile input = testing::restless_fluid(seed, 216);
    if (ListTuner(gpu, 1, input.system, input.params, {}, {}, {}, input.state).choose().parts_ahead == 0) continue;
    testing::expect_no_pair_is_missed(gpu, input, 600, device().is_cpu() ? 1 : 50);
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

/// Two atoms that start 3 nm apart and meet head on after 100 steps.
TprFile duel() {
  TprFile input = testing::make_fluid({.spacing = 3, .box = {9, 9, 9}, .time_step = 0.001});
  input.state.velocities = {{13, 0, 0}, {-13, 0, 0}};
  return input;
}

TEST_P(EveryDevice, AtomsFromBeyondAFixedListBounce) {
  TprFile input = duel();
  input.params.pair_list = {.interval = 200, .radius = 1.1, .energy_tolerance = -1};
  Simulation simulation(device(), input.system, input.params, input.state, {}, {});
  simulation.run_until(200);
  EXPECT_NEAR(simulation.state().velocities[0].x, -13, 1.5);
  EXPECT_THAT(simulation.describe_run(), Contains(HasSubstr("Changes of the pair lists")));
}

TEST_P(EveryDevice, AnAtomMayTakeOverHalfOfTheRadiusIfNoOtherTakesTheRest) {
  constexpr double radius = 1.1;
  const auto changes_lists = [&](double first_share, double second_share) {
    TprFile input = duel();
    input.params.pair_list = {.interval = 100, .radius = radius, .energy_tolerance = -1};
    const double core = core_radii(input.system, AtomKinds(input.system), pair_cutoff(input.params.nonbonded)).front();
    const auto speed = [&](double share) {
      return static_cast<float>((share * radius - core) / (99 * input.params.time_step));
    };
    input.state.velocities = {{0, speed(first_share), 0}, {0, speed(second_share), 0}};
    Simulation simulation(device(), input.system, input.params, input.state, {}, {});
    simulation.run_until(300);
    return ::testing::Value(simulation.describe_run(), Contains(HasSubstr("Changes of the pair lists")));
  };
  // A reproducible run holds each atom to half.
  EXPECT_EQ(changes_lists(0.55, 0.43), device().is_reproducible());
  EXPECT_FALSE(changes_lists(0.49, 0.49));
  EXPECT_TRUE(changes_lists(0.55, 0.47));
  EXPECT_TRUE(changes_lists(0.47, 0.55));
  EXPECT_TRUE(changes_lists(0.65, 0.2));
}

TEST_P(EveryDevice, ListsShortenForABoxThatShrinksWithinABatch) {
  TprFile input = duel();
  input.state.velocities = {{0, 25, 0}, {0, -25, 0}};
  input.params.deformation = Deformation{{{{}, {}, {0, 0, -90}}}, input.state.box};
  Simulation simulation(device(), input.system, input.params, input.state, {.list_interval = 25}, {});
  simulation.run_until(76);
  EXPECT_NEAR(simulation.state().box[2].z, 2.16, 1e-4);
  EXPECT_THAT(simulation.describe_run(), Contains(HasSubstr("Changes of the pair lists")));
}

TEST_P(EveryDevice, ListsLastLongerAgainOnceTheAtomsHaveSlowedDown) {
  TprFile input = duel();
  input.params.pair_list = {.interval = 100, .radius = 1.1, .energy_tolerance = -1};
  input.params.thermostat = {.kind = ThermostatKind::berendsen, .interval = 1, .groups = {{6, 1, 0.02}}};
  Simulation simulation(device(), input.system, input.params, input.state, {}, {});
  const auto lasts_long = Contains(HasSubstr("searched every 100 steps"));
  simulation.run_until(200);
  EXPECT_THAT(simulation.describe(), ::testing::Not(lasts_long));
  simulation.run_until(7000);
  EXPECT_THAT(simulation.describe(), lasts_long);
}

TEST_P(EveryDevice, ARareOutrunIsSoonForgottenAndFrequentOnesAreNot) {
  const TprFile input =
      testing::make_fluid({.cells = {12, 12, 12}, .spacing = 0.4, .box = {4.8, 4.8, 4.8}, .temperature = 300});
  ListTuner tuner(device(), 1, input.system, input.params, {}, {}, {}, input.state);
  const ListSettings usual = tuner.choose();
  Status calm{};
  calm.notes.kinetic = static_cast<float>(1.5 * units::boltzmann * 300);
  Status outrun = calm;
  outrun.outer.distance = outrun.outer.reach = std::bit_cast<int>(static_cast<float>(usual.outer_radius));
  outrun.list_age = usual.search_interval - 1;
  const auto reviews_to_forget = [&] {
    tuner.note_outrun(outrun, usual);
    EXPECT_NE(tuner.choose(), usual);
    int reviews = 1;
    while (reviews < 10000 && tuner.review(calm) == ListTuner::Verdict::keep) ++reviews;
    EXPECT_EQ(tuner.choose(), usual);
    return reviews;
  };
  const int first = reviews_to_forget();
  EXPECT_GT(reviews_to_forget(), 2 * first);
  for (int review = 0; review < 2000; ++review) ASSERT_EQ(tuner.review(calm), ListTuner::Verdict::keep);
  EXPECT_EQ(reviews_to_forget(), first);
}

TEST_P(EveryDevice, KeptBuffersGiveWayToNewSettings) {
  TprFile input = testing::restless_fluid(0, 1728);
  const auto make_tuner = [&] { return ListTuner(device(), 1, input.system, input.params, {}, {}, 20, input.state); };
  ListTuner tuner = make_tuner();
  const ListSettings first = tuner.choose();
  EXPECT_EQ(tuner.choose(), first);
  input.params.time_step /= 2;
  tuner.follow_parameters();
  EXPECT_LT(tuner.choose().outer_radius, first.outer_radius);
  EXPECT_EQ(tuner.choose(), make_tuner().choose());
}

}  // namespace
}  // namespace octomd
