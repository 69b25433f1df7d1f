#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "device/open_device.h"
#include "domain/force_sums.h"
#include "engine/simulation.h"
#include "formats/tpr.h"
#include "testing/chains.h"
#include "testing/every_device.h"
#include "testing/restless_fluids.h"
#include "testing/runs.h"

namespace octomd {
namespace {

class Reproducible : public EveryDevice {
 protected:
  /// Shared by the tests, and never destroyed, as testing::shared_device is.
  static Device& device() {
    EveryDevice::device();  // It makes the test kernels known.
    static auto& devices = *new std::map<std::string, std::unique_ptr<Device>>;
    std::unique_ptr<Device>& device = devices[GetParam()];
    if (!device) device = open_device({.backend = GetParam(), .reproducible = true});
    return *device;
  }
};
RUN_ON_EVERY_DEVICE(Reproducible);

System gas(int count, double charge) {
  const AtomState plus{.mass = 10, .charge = charge};
  const AtomState minus{.mass = 10, .charge = -charge, .lj_type = 1};
  return {
      .molecule_types = {{.atoms = {{plus, plus}, {minus, minus}}, .residues = {{"GAS", 1}}, .exclusions = {{}, {}}}},
      .blocks = {{0, count / 2}},
      .lj_type_count = 2,
      .lj_table = {{}, {}, {}, {1e-9, 1e-15}}};
}

struct Totals {
  std::vector<Vec3f> forces;
  std::vector<double> sums;
};

constexpr int slot_count = 8;

Totals add_up(Device& device, const std::vector<Float4>& addends) {
  const Domain domain(device, gas(slot_count, 0));
  const ForceSums sums(domain, domain.forces);
  const Buffer<double> record = device.allocate<double>(domain.ledger.size());
  Plan plan;
  plan.launch_items(device.kernel({.file = "engine/reproducibility_test.kernel",
                                   .name = "add_all",
                                   .group_size = device.properties().group_size(64)}),
                    std::ssize(addends), reads(device.upload(addends)), static_cast<int>(addends.size()),
                    adds_to(sums.target()), adds_to(domain.ledger.sums()));
  sums.collect(plan);
  domain.close_ledger(plan, record, 0);
  device.run(std::move(plan));
  Totals totals{.sums = device.read(record)};
  for (const Float4& force : device.read(domain.forces)) totals.forces.push_back({force.x, force.y, force.z});
  return totals;
}

TEST_P(Reproducible, SumsOfAnySizeAreRightAndExactOnesIgnoreTheOrder) {
  constexpr std::array<float, slot_count> sizes{1, 1e3F, 3e4F, 1e7F, 1e13F, 1e21F, 1e30F, 1e35F};
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share(-0.5F, 1);
  std::vector<Float4> addends;
  std::array<Vec3, slot_count> wanted{};
  for (int k = 0; k < 300 * slot_count; ++k) {
    const int slot = k % slot_count;
    const Vec3f force = Vec3f{share(random), -share(random), k % 3 == 0 ? share(random) : -share(random)} * sizes[slot];
    addends.push_back({force.x, force.y, force.z, static_cast<float>(slot)});
    wanted[slot] += Vec3{force.x, force.y, force.z};
  }
  const Totals totals = add_up(device(), addends);
  for (int slot = 0; slot < slot_count; ++slot) {
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(totals.forces[slot][axis], wanted[slot][axis], 1e-3 + 1e-4 * sizes[slot]) << slot << ' ' << axis;
    }
    EXPECT_NEAR(totals.sums[slot], wanted[slot].x / 3, 1e-12 * sizes[slot]) << slot;
  }
  if (device().summation() != Summation::exact) return;

  std::ranges::shuffle(addends, random);
  const Totals shuffled = add_up(device(), addends);
  EXPECT_EQ(shuffled.forces, totals.forces);
  EXPECT_EQ(shuffled.sums, totals.sums);
}

TEST_P(Reproducible, ASumThatIsTooLargeIsRightOrNoNumber) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<Float4> addends{{infinity, 0, 0, 0}, {0, 0, std::nanf(""), 1}};
  constexpr int count = 1200;  // With 16,000 each, this is past what the fields of ordinary addends hold.
  for (int k = 0; k < count; ++k)
    addends.insert(addends.end(), {{16000, 0, 0, 2}, {0, -16000, 0, 3}, {0, 0, 16000, 4}});
  const std::vector<Vec3f> forces = add_up(device(), addends).forces;
  EXPECT_FALSE(std::isfinite(forces[0].x));
  EXPECT_FALSE(std::isfinite(forces[1].z));
  for (const float sum : {forces[2].x, -forces[3].y, forces[4].z})
    EXPECT_TRUE(std::isnan(sum) || sum == 16000.0F * count) << sum;
  EXPECT_EQ(forces[5], Vec3f{});
}

std::vector<double> numbers_of(const std::vector<Frame>& frames) {
  std::vector<double> numbers;
  for (const Frame& frame : frames) {
    numbers.push_back(static_cast<double>(frame.place.step));
    for (const Observable& term : frame.energies) numbers.push_back(term.value);
    for (const std::vector<Vec3f>* field : {&frame.positions, &frame.velocities, &frame.forces}) {
      for (const Vec3f& vector : *field) numbers.insert(numbers.end(), {vector.x, vector.y, vector.z});
    }
  }
  return numbers;
}

/// The frames of a run that is set up anew after each of the `stops`.
std::vector<double> frames_of(Device& device, const TprFile& input, EngineOptions options,
                              const std::vector<int>& stops) {
  testing::Recorder recorder(7);
  State state = input.state;
  options.origin = std::make_shared<const State>(state);
  for (const int stop : stops) {
    Simulation simulation(device, input.system, input.params, state, options, {&recorder});
    EXPECT_FALSE(simulation.has_lost_bits());
    simulation.run_until(stop);
    state = simulation.state();
  }
  EXPECT_EQ(recorder.frames.size(), (stops.back() + 6) / 7);
  return numbers_of(recorder.frames);
}

TEST_P(Reproducible, StopsChangeNoBit) {
  const TprFile input = read_tpr("examples/demo.tpr");
  const EngineOptions options{.tune_pme = false, .list_interval = 10};
  EXPECT_TRUE(frames_of(device(), input, options, {30}) == frames_of(device(), input, options, {0, 13, 20, 30}));
}

TEST_P(Reproducible, ListsThatFollowTheAtomsChangeNoBit) {
  TprFile breaking = testing::make_chain(1, 0.4, 4);
  breaking.system.interaction_params = {{{0.4, 50, 20}, {0.4, 50, 20}}};
  breaking.system.molecule_types[0].interactions[0].kind = InteractionKind::morse;
  breaking.state.velocities[1].x = 5;
  std::vector inputs{breaking};
  for (unsigned seed = device().is_cpu() ? 1 : 5; seed < 6; ++seed)
    inputs.push_back(testing::restless_fluid(seed, 216));
  for (const TprFile& input : inputs) {
    const EngineOptions options{.tune_pme = false};
    EXPECT_TRUE(frames_of(device(), input, options, {700}) ==
                frames_of(device(), input, options, {31, 100, 157, 200, 333, 401, 700}));
  }
}

TEST_P(Reproducible, ListsThatFillUpChangeNoBit) {
  // Weak ions fly towards the middle of their box. After each stop, the lists have another room and fill at other
  // steps.
  constexpr int edge = 10;
  constexpr int steps = 200;
  TprFile input{.system = gas(edge * edge * edge, 0.01)};
  input.params = {.nonbonded = {.coulomb = CoulombKind::cutoff},
                  .pair_list = {.interval = 20, .radius = 1.1, .energy_tolerance = -1},
                  .thermostat = {.groups = {{.degrees_of_freedom = 3.0 * edge * edge * edge}}}};
  input.state.box = {{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}};
  for (int k = 0; k < edge * edge * edge; ++k) {
    const Vector3<int> cell{k % edge, k / edge % edge, k / edge / edge};
    const Vec3 position = Vec3{cell.x + 0.5, cell.y + 0.5, cell.z + 0.5} / 2;
    input.state.positions.push_back(narrow(position));
    input.state.velocities.push_back(
        narrow((Vec3{2.5, 2.5, 2.5} - position) * (0.75 / steps / input.params.time_step)));
  }
  EXPECT_TRUE(frames_of(device(), input, {}, {steps}) == frames_of(device(), input, {}, {53, 137, 171, steps}));
}

}  // namespace
}  // namespace octomd
