#include "engine/self_check.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/text.h"
#include "device/jit/binary_cache.h"
#include "device/remembered.h"
#include "device/watchdog.h"
#include "engine/simulation.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {
namespace {

constexpr int edge = 6, molecules = edge * edge * edge;
constexpr double arm = 0.1, span = 0.16;  // From O to H, and from H to H.

/// Half of the waters are rigid. The others have a constraint, a bond and an angle.
System mixed_water() {
  using enum InteractionKind;
  const AtomState oxygen{16, -0.82, 1}, hydrogen{1, 0.41, 0};
  MoleculeType rigid{.atoms = {{oxygen, oxygen}, {hydrogen, hydrogen}, {hydrogen, hydrogen}},
                     .residues = {{"SOL", 1}},
                     .interactions = {{settle, 0, {0, 1, 2, -1, -1}}},
                     .exclusions = {{1, 2}, {0, 2}, {0, 1}}};
  MoleculeType flexible = rigid;
  flexible.interactions = {
      {constraint, 0, {0, 1, -1, -1, -1}}, {bond, 1, {0, 2, -1, -1, -1}}, {angle, 2, {1, 0, 2, -1, -1}}};
  return {.molecule_types = {rigid, flexible},
          .blocks = {{0, molecules / 2}, {1, molecules / 2}},
          .interaction_params = {{{arm, span}, {arm, span}}, {{0.098, 1e5}, {0.098, 1e5}}, {{100, 400}, {100, 400}}},
          .lj_type_count = 2,
          .lj_table = {{}, {}, {}, {2.6e-3, 2.6e-6}}};
}

/// The molecules sit on a lattice and point anywhere.
State lattice() {
  State state{.box = {{{1.9, 0, 0}, {0.2, 1.9, 0}, {0.3, -0.2, 2}}}};
  std::mt19937 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every check runs the same system.
  std::normal_distribution<double> normal;
  const auto any_vector = [&] { return Vec3{normal(engine), normal(engine), normal(engine)}; };
  for (int k = 0; k < molecules; ++k) {
    const Vector3<int> cell{k % edge, k / edge % edge, k / edge / edge};
    const Vec3 oxygen = (state.box[0] * cell.x + state.box[1] * cell.y + state.box[2] * cell.z) / edge;
    Vec3 up = any_vector(), side = cross(up, any_vector());
    up *= std::sqrt(arm * arm - span * span / 4) / length(up);
    side *= span / 2 / length(side);
    for (const Vec3 position : {oxygen, oxygen + up + side, oxygen + up - side}) {
      state.positions.push_back(narrow(position));
    }
  }
  return state;
}

struct LastFrame final : Reporter {
  FrameFields needs(StepPlace place) const override {
    return {.energies = place.is_last, .velocities = place.is_last, .forces = place.is_last};
  }
  void report(const Frame& reported) override { frame = reported; }

  Frame frame;
};

/// The atoms start at rest, so their last velocities hold the forces of every step.
Frame run_on(Device& device, PairKernel kernel) {
  const System system = mixed_water();
  const RunParams params{.nonbonded = {.coulomb_cutoff = 0.8, .lj_cutoff = 0.8},
                         .pme = {.grid = {18, 20, 24}},
                         .pair_list = {.radius = 0.9, .energy_tolerance = -1},
                         .thermostat = {.groups = {{.degrees_of_freedom = 7.0 * molecules}}},
                         .constraints = {.constrain_start = false}};
  LastFrame last;
  Simulation simulation(device, system, params, lattice(), {.tune_pme = false, .pair_kernel = kernel}, {&last});
  simulation.run_until(4);
  simulation.report_last_step();
  return last.frame;
}

/// That of the worst atom, over the root mean square of the true vectors.
double largest_error(const std::vector<Vec3f>& found, const std::vector<Vec3f>& truth) {
  double worst = 0, squares = 0;
  for (std::size_t atom = 0; atom < truth.size(); ++atom) {
    const double error = length(found[atom] - truth[atom]);
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
    squares += dot(truth[atom], truth[atom]);
  }
  return worst / std::sqrt(squares / static_cast<double>(truth.size()));
}

std::string difference(const Frame& found, const Frame& truth) {
  constexpr double tolerance = 1e-3;  // Rounding makes about 4e-5.
  for (const auto& [name, field] : {std::pair{"force", &Frame::forces}, {"velocity", &Frame::velocities}}) {
    const double error = largest_error(found.*field, truth.*field);
    if (!(error <= tolerance)) return text("a {} is off by {:.2g} of the typical {}", name, error, name);
  }
  for (const Observable& entry : truth.energies) {
    if (entry.unit != "kJ/mol") continue;
    const double value = *found.energy(entry.name);
    if (!(std::abs(value - entry.value) <= tolerance * (std::abs(entry.value) + molecules))) {
      return text("{} is {:.6g} kJ/mol, not {:.6g}", entry.name, value, entry.value);
    }
  }
  return {};
}

/// Runs a kernel of self_check.kernel, in which each work-item says whether it got the right answer.
template <typename... Args>
bool passes(Device& device, const char* name, const Args&... arguments) {
  const int size = device.properties().subgroup_kernel_size(64);
  const auto is_right = device.allocate<int>(size);
  Plan plan;
  plan.launch(device.kernel({.file = "engine/self_check.kernel", .name = name, .group_size = size}), 1, arguments...,
              writes(is_right));
  device.run(plan);
  return device.read(is_right) == std::vector(size, 1);
}

// A failure is not remembered: its cause may pass, and other jobs read the same cache.
void require_right_answers(std::unique_ptr<Device>& device, const DeviceListing& listing,
                           const std::function<bool()>& should_stop) {
  if (device->is_cpu()) return;
  const BinaryCache cache;
  const std::string verdict =
      answer_recipe(*device, text("{} passes the self-check {}", listing.card, device->is_reproducible()));
  if (cache.load(verdict)) return;
  const std::string fault = run_watched(device, self_check, should_stop);
  if (!fault.empty()) {
    throw Error(ErrorKind::device, "it fails the self-check, in which " + fault,
                "try another card, or another version of its driver");
  }
  cache.store(verdict, "yes");
}

}  // namespace

std::string self_check(Device& device) {
  // A wrong vote can keep a real kernel in its loop for ever, so this comes first.
  if (!passes(device, "try_subgroups")) {
    return text("votes and shuffles do not act on sub-groups of {}", device.properties().subgroup_width);
  }
  if (!passes(device, "try_root", 1.0F)) return "the inverse square root of 1 is not exactly 1";
  const auto reference = open_device({.backend = "cpu", .threads = {.count = 1, .pinning = Pinning::off}});
  const Frame truth = run_on(*reference, PairKernel::rows);
  try {
    const std::string fault = difference(run_on(device, PairKernel::rows), truth);
    return fault.empty() && has_tiles(device) ? difference(run_on(device, PairKernel::tiles), truth) : fault;
  } catch (const BlowUp&) {
    return "a sound system blows up";
  }
}

std::unique_ptr<Device> open_checked_device(const DeviceChoice& choice, std::vector<std::string>* passed_over,
                                            const std::function<bool()>& should_stop) {
  return open_device(choice, passed_over, [&](std::unique_ptr<Device>& device, const DeviceListing& listing) {
    require_right_answers(device, listing, should_stop);
  });
}

}  // namespace octomd
