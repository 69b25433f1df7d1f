#include "forces/nonbonded/kernel_choice.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "device/remembered.h"
#include "forces/nonbonded/nonbonded.h"
#include "model/state.h"

namespace octomd {
namespace {

constexpr double molecule_spacing = 0.31;
constexpr double probe_cutoff = 0.9;

/// Water on a shaken lattice, of a size that fills the device.
struct Water {
  explicit Water(const DeviceProperties& device) {
    const int molecules = std::clamp(device.compute_units * (device.is_gpu ? 160 : 40), 343, 32768);
    const auto side = static_cast<int>(std::lround(std::cbrt(molecules)));
    const AtomState oxygen{16, -0.8, 1};
    const AtomState hydrogen{1, 0.4, 0};
    system.molecule_types = {{.atoms = {{oxygen, oxygen}, {hydrogen, hydrogen}, {hydrogen, hydrogen}},
                              .exclusions = {{1, 2}, {0, 2}, {0, 1}}}};
    system.blocks = {{0, side * side * side}};
    system.lj_type_count = 2;
    system.lj_table = {{}, {}, {}, {2.5e-3, 2.5e-6}};
    const double edge = side * molecule_spacing;
    state.box = {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}};
    for (int atom = 0; atom < system.atom_count(); ++atom) {
      const int x = atom / 3 % side;
      const int y = atom / 3 / side % side;
      const int z = atom / 3 / side / side;
      const Vec3 shake{std::sin(2.1 * atom), std::sin(3.7 * atom), std::cos(2.1 * atom)};
      state.positions.push_back(narrow(Vec3{1.0 * x, 1.0 * y, 1.0 * z} * molecule_spacing + shake * 0.06));
    }
  }

  System system;
  State state;
};

/// What a step's pair kernel and its share of the pruning take at best.
double seconds_per_step(Device& device, const Water& water, std::optional<TileShape> tiles) {
  constexpr int repeats = 5;
  constexpr double steps_per_pruning = 6;
  const RunParams params{
      .nonbonded = {.coulomb = CoulombKind::reaction_field, .coulomb_cutoff = probe_cutoff, .lj_cutoff = probe_cutoff}};
  const AtomKinds kinds(water.system);
  Domain domain(device, water.system);
  PairList list(domain, water.system, kinds, water.state.box, 3 / std::pow(molecule_spacing, 3), probe_cutoff,
                {.outer_radius = probe_cutoff + 0.15, .inner_radius = probe_cutoff + 0.02, .tiles = tiles});
  domain.set_box(water.state.box);
  domain.set_positions(water.state.positions);
  list.fit();
  const auto term = make_nonbonded(domain, water.system, params, {}, kinds, list);
  Plan plan;
  list.add_tasks(plan, {{.prune = 1}});
  term->add_tasks(plan, {}, domain.forces);

  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const std::vector<double> seconds = device.profile(plan);
    best = std::min(best, seconds.front() / steps_per_pruning + seconds.back());
  }
  return best;
}

/// How many times as long tiles take as rows.
double tiles_over_rows(Device& device) {
  // Atomics this cheap leave tiles no chance, whereas other jobs on the GPU could spoil a timing that is then kept.
  if (device.properties().has_vector_atomics) return std::numeric_limits<double>::infinity();
  const TileShape shape = tile_shape(device.properties());
  const auto time_both = [&] {
    const Water water(device.properties());
    const double rows = seconds_per_step(device, water, std::nullopt);
    return std::to_string(std::lround(100 * seconds_per_step(device, water, shape) / std::max(rows, 1e-9)));
  };
  const std::string question =
      text("tiles over rows {} {} {}", shape.cluster_size, shape.split, shape.prune_concurrency);
  return std::stol(remembered(device, question, time_both)) / 100.0;
}

}  // namespace

bool kernels_are_close(Device& device) { return has_tiles(device) && std::abs(std::log2(tiles_over_rows(device))) < 1; }

bool has_tiles(const Device& device) { return !device.is_cpu() && !device.is_reproducible(); }

std::optional<TileShape> choose_tiles(Device& device, PairKernel wish) {
  if (wish == PairKernel::tiles && !has_tiles(device)) {
    throw Error(ErrorKind::usage,
                text("{} has no tile kernel", device.is_cpu() ? "the cpu back end" : "a reproducible run"),
                "drop -pairkernel tiles");
  }
  if (wish == PairKernel::rows || !has_tiles(device)) return std::nullopt;
  // Tiles make the search dearer, and noise should not decide, so they must win clearly.
  constexpr double handicap = 1.1;
  if (wish != PairKernel::tiles && handicap * tiles_over_rows(device) >= 1) return std::nullopt;
  return tile_shape(device.properties());
}

}  // namespace octomd
