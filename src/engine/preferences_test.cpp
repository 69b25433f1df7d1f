#include "engine/preferences.h"

#include <gtest/gtest.h>

#include <cmath>

#include "device/open_device.h"
#include "formats/tpr.h"
#include "testing/every_device.h"

namespace octomd {
namespace {

auto fields_of(const Preferences& p) {
  return std::tuple(p.tiles.has_value(), p.shorter_cutoff, p.far_entries, p.list_cost);
}

TEST(Preferences, OnlyALongRunTriesOthersAndItsOutcomeIsRemembered) {
  // With so many threads, the demo is too small for a shorter cut-off.
  const auto cpu = open_device({.backend = "cpu", .threads = {.count = 4}});
  TprFile demo = read_tpr("examples/demo.tpr");
  const auto choose = [&](const EngineOptions& options) {
    return choose_preferences(*cpu, demo.system, demo.params, demo.state, options);
  };
  EXPECT_EQ(fields_of(choose({})), fields_of({.far_entries = true}));
  demo.params.step_count = -1;
  const Preferences first = choose({});
  for (int again = 0; again < 5; ++again) EXPECT_EQ(fields_of(choose({})), fields_of(first));
  EXPECT_FALSE(choose({.tune_pme = false}).shorter_cutoff);
  EXPECT_EQ(fields_of(choose({.mesh_sample = std::make_shared<const State>(demo.state)})),
            fields_of({.far_entries = true}));
}

TEST_P(EveryDevice, FarEntriesAreTakenOnlyWithinTheErrorOfTheInput) {
  if (!device().is_cpu() && !device().properties().has_half_pairs) GTEST_SKIP() << "it has no far entries";
  TprFile demo = read_tpr("examples/demo.tpr");
  const auto tune = [&](bool tune_pme) {
    return tune_forces(device(), demo.system, demo.params, demo.state, tune_pme, {.far_entries = true});
  };
  EXPECT_EQ(tune(true).far.radius, 0) << "a shifted potential's force does not end smoothly";
  demo.params.nonbonded.lj_modifier = LjModifier::force_switch;
  demo.params.nonbonded.lj_switch = 0.75;
  const Tuning tuning = tune(true);
  EXPECT_GT(tuning.far.radius, 0);
  EXPECT_GT(tuning.far.error, 0);
  EXPECT_LE(std::hypot(tuning.mesh.error, tuning.far.error), tuning.mesh.input_error);
  EXPECT_EQ(tune(false).far.radius, 0);

  MeshChoice strict = tuning.mesh;
  strict.input_error = 1.0001 * strict.error;
  EXPECT_EQ(choose_far_entries(device(), demo.system, demo.params, demo.state, strict).radius, 0);
}

}  // namespace
}  // namespace octomd
