#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "device/open_device.h"
#include "engine/orders.h"
#include "ranks/threads.h"
#include "testing/chains.h"
#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/forwarding_device.h"
#include "testing/restless_fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using ::testing::HasSubstr;
using testing::Recorder;

/// What the first rank's last line on a run is, unless there was a lack of room.
constexpr std::string_view no_repeats = "Batches of steps that were repeated with more room: 0";

/// As testing::run, with a thread and a device for each domain.
std::vector<Frame> run_shared(const std::string& backend, DomainCounts counts, TprFile& input, int steps,
                              Recorder recorder, EngineOptions options = {.tune_pme = false},
                              std::string* last_words = nullptr) {
  State last;
  const auto run_rank = [&](Communicator& ranks) {
    const int threads = 1 + ranks.rank() % 3;
    const auto device = open_device({.backend = backend, .threads = {.count = threads, .pinning = Pinning::off}});
    EngineOptions own = options;
    own.decomposition = {&ranks, counts};
    std::vector<Reporter*> reporters;
    if (ranks.rank() == 0) reporters.push_back(&recorder);
    Simulation simulation(*device, input.system, input.params, input.state, own, reporters);
    if (ranks.rank() > 0) return follow_orders(simulation, ranks);
    simulation.run_until(input.state.step + steps);
    last = simulation.state();
    simulation.report_last_step();
    if (last_words != nullptr) *last_words = simulation.describe_run().back();
  };
  // Some mail then goes through shared memory, and some in messages.
  constexpr int ranks_per_node = 3;
  run_on_threads(counts[0] * counts[1], run_rank, ranks_per_node);
  input.state = last;
  return recorder.frames;
}

Device& cpu() { return testing::shared_device("cpu"); }

/// The forces and the energy of a frame must be those that one rank finds with a fresh list.
void expect_true_forces(TprFile input, const Frame& frame) {
  input.state.step = frame.place.step;
  input.state.box = frame.box;
  input.state.positions = frame.positions;
  const Frame exact = testing::evaluate(cpu(), input);
  EXPECT_LT(testing::relative_error(frame.forces, exact.forces), 2e-5) << frame.place.step;
  EXPECT_NEAR(*frame.energy("Potential"), *exact.energy("Potential"), 2e-5 * std::abs(*exact.energy("Potential")));
}

TEST_P(EveryDevice, RanksFindTheForcesOfOneAsAtomsChangeTheirHomes) {
  TprFile input = read_tpr("examples/demo.tpr");
  input.params.pair_list.energy_tolerance = 1e-7;
  const TprFile start = input;
  const auto frames = run_shared(GetParam(), {2, 1}, input, 29, Recorder(7), {false, 10});
  ASSERT_EQ(frames.size(), 6U);
  for (const Frame& frame : frames) expect_true_forces(start, frame);
}

TEST(Ranks, FollowLongMoleculesAndFastAtoms) {
  TprFile chain = testing::make_chain(20, 4.4, 5);
  chain.params.pair_list.energy_tolerance = 1e-7;
  for (Vec3f& velocity : chain.state.velocities) velocity = {3, 1, 0};
  for (TprFile input : {chain, testing::restless_fluid(5, 1000)}) {
    const TprFile start = input;
    const std::vector<Frame> frames = run_shared("cpu", {2, 1}, input, 400, Recorder(100));
    for (const Frame& frame : frames) {
      TprFile there = start;
      there.state.positions = frame.positions;
      EXPECT_LT(testing::relative_error(frame.forces, testing::evaluate(cpu(), there).forces), 1e-2)
          << frame.place.step;
    }
  }
}

class EveryInput : public ::testing::TestWithParam<std::tuple<const char*, DomainCounts>> {};

TEST_P(EveryInput, RanksFollowTheTrajectoryOfOne) {
  const auto [file, counts] = GetParam();
  TprFile whole = read_tpr(file);
  whole.params.pair_list.energy_tolerance = 1e-7;
  TprFile shared = whole;
  const EngineOptions options{false, 5};
  const Frame expected = run_shared("cpu", {1, 1}, whole, 22, Recorder(0), options).back();
  // A state from some ranks continues on others.
  run_shared("cpu", {2, 1}, shared, 7, Recorder(0), options);
  const Frame found = run_shared("cpu", counts, shared, 15, Recorder(0), options).back();

  EXPECT_LT(testing::relative_error(found.velocities, expected.velocities), 1e-3);
  EXPECT_LT(testing::relative_error(found.forces, expected.forces), 1e-3);
  EXPECT_NEAR(volume(found.box), volume(expected.box), 1e-5 * volume(expected.box));
  ASSERT_EQ(found.energies.size(), expected.energies.size());
  for (const char* name : {"Potential", "Kinetic En."}) {
    EXPECT_NEAR(*found.energy(name), *expected.energy(name), 1e-4 * std::abs(*expected.energy(name))) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryInput,
                         ::testing::Values(std::tuple("examples/demo.tpr", DomainCounts{2, 4}),
                                           std::tuple("examples/demo.tpr", DomainCounts{1, 3}),
                                           std::tuple("tests/data/all_bonds.tpr", DomainCounts{3, 2}),
                                           std::tuple("tests/data/rings.tpr", DomainCounts{1, 4}),
                                           std::tuple("tests/data/pull.tpr", DomainCounts{2, 2}),
                                           std::tuple("tests/data/walls.tpr", DomainCounts{2, 2})));

TEST_P(EveryDevice, AtomsThatOutrunTheirRegionStillReachTheMesh) {
  // The list does not mind a common velocity, which takes the water 0.6 nm between two searches.
  TprFile input = read_tpr("tests/data/water.tpr");
  input.params.com_removal = ComRemoval::none;
  input.params.thermostat.kind = ThermostatKind::none;
  input.params.pair_list = {.interval = 10, .radius = 0.92, .energy_tolerance = -1};
  for (Vec3f& velocity : input.state.velocities) velocity.x += 30;
  // Three ranks are on one node, and four are not.
  for (const int ranks : {3, 4}) {
    TprFile moved = input;
    std::string last_words;
    const auto frames = run_shared(GetParam(), {ranks, 1}, moved, 19, Recorder(9), {.tune_pme = false}, &last_words);
    for (const Frame& frame : frames) expect_true_forces(input, frame);
    EXPECT_NE(last_words, no_repeats);
  }
}

TEST_P(EveryDevice, AHomeGrowsWhenAtomsCrowdIntoIt) {
  // A thin gas falls to an eighth of its volume, around a point in the first domain.
  TprFile input = testing::make_fluid({.cells = {24, 24, 24}, .box = {18, 18, 18}});
  input.params.pair_list = {.interval = 5, .radius = 1.9, .energy_tolerance = -1};
  std::ranges::transform(input.state.positions, input.state.velocities.begin(), [](Vec3f position) {
    return (Vec3f{3, 9, 9} - position) * 5.0F;
  });
  const TprFile start = input;
  std::string last_words;
  const auto frames = run_shared(GetParam(), {2, 1}, input, 51, Recorder(0), {.tune_pme = false}, &last_words);
  expect_true_forces(start, frames.back());
  EXPECT_NE(last_words, no_repeats);
}

TEST(Ranks, TryTheVolumesThatOneTries) {
  TprFile whole = read_tpr("tests/data/water.tpr");
  const Matrix3 unit{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  whole.params.barostat = {.kind = BarostatKind::monte_carlo, .interval = 2, .pressure = unit, .compressibility = unit};
  whole.params.seed = 7;  // With this one, no move is so close a call that rounding decides it.
  TprFile shared = whole;
  const double first_volume = volume(whole.state.box);
  const Frame expected = run_shared("cpu", {1, 1}, whole, 30, Recorder(0)).back();
  const Frame found = run_shared("cpu", {3, 1}, shared, 30, Recorder(0)).back();
  EXPECT_GT(std::abs(volume(expected.box) / first_volume - 1), 1e-3);
  EXPECT_NEAR(volume(found.box), volume(expected.box), 1e-6 * first_volume);
  EXPECT_LT(testing::relative_error(found.velocities, expected.velocities), 1e-3);
}

/// It stretches the numbers that come from other ranks, once so many messages have arrived whole.
class FaultyDevice final : public testing::ForwardingDevice {
 public:
  FaultyDevice(Device& device, int sound_messages) : ForwardingDevice(device), sound_messages_(sound_messages) {}

  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override {
    if (--sound_messages_ < 0) {
      for (float& value : std::span(from.as<float>(), bytes / sizeof(float))) value *= std::isnormal(value) ? 1.01F : 1;
    }
    ForwardingDevice::queue_write(from, to, bytes);
  }

 private:
  int sound_messages_;
};

TEST_P(EveryDevice, DevicesThatDoNotWorkTogetherAreFoundBeforeTheFirstStep) {
  if (device().is_cpu() || device().properties().has_graphs) GTEST_SKIP() << "its exchanges are no copies";
  const TprFile input = read_tpr("tests/data/water.tpr");
  const auto start = [&](int sound_messages) {
    run_on_threads(2, [&](Communicator& ranks) {
      const auto sound = open_device({.backend = GetParam()});
      FaultyDevice faulty(*sound, sound_messages);
      const EngineOptions options{.tune_pme = false, .decomposition = {&ranks}};
      const Simulation simulation(ranks.rank() == 1 ? faulty : *sound, input.system, input.params, input.state, options,
                                  {});
    });
  };
  EXPECT_THAT([&] { start(0); },
              ::testing::ThrowsMessage<Error>(HasSubstr("to that of domain 1 does not arrive whole")));
  EXPECT_THAT([&] { start(8); }, ::testing::ThrowsMessage<Error>(HasSubstr("the forces of 2 devices differ")));
}

TEST(Ranks, ABoxThatShrinksBelowTwiceTheCutOffStopsAllRanks) {
  TprFile input = testing::make_fluid({.box = {2.2, 2.2, 2.2}});
  input.params.pair_list = {.interval = 10, .radius = 1.1, .energy_tolerance = -1};
  const auto diagonal = [](double value) { return Matrix3{{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; };
  input.params.barostat = {
      .kind = BarostatKind::berendsen, .interval = 1, .pressure = diagonal(1e4), .compressibility = diagonal(1.5e-4)};
  EXPECT_THAT(
      [&] {
        run_shared("cpu", {2, 1}, input, 200, Recorder(0));
      },
      ::testing::ThrowsMessage<BlowUp>(HasSubstr("at step 100: the box became too small")));
}

TEST(Ranks, RanksMayHaveNoAtoms) {
  TprFile input = testing::make_fluid({.temperature = 100});
  const TprFile start = input;
  for (const Frame& frame : run_shared("cpu", {2, 2}, input, 25, Recorder(12))) expect_true_forces(start, frame);
}

TEST(Ranks, ABlowUpOnAnyRankNamesItsAtom) {
  TprFile input = testing::make_fluid({.cells = {6, 6, 6}});
  input.state.velocities.back().x = 1e6;
  try {
    run_shared("cpu", {3, 1}, input, 5, Recorder(0));
    FAIL();
  } catch (const BlowUp& blow_up) {
    EXPECT_THAT(blow_up.what(), HasSubstr("atom 216"));
    EXPECT_EQ(blow_up.last_sound_state().positions, input.state.positions);
  }
}

}  // namespace
}  // namespace octomd
