#include "engine/tuning.h"

#include "base/error.h"
#include "base/text.h"
#include "model/check.h"
#include "pairs/choose_list.h"
#include "pairs/effective_density.h"
#include "pairs/potential.h"

namespace octomd {

Tuning single_point_tuning(const RunParams& params, std::optional<TileShape> tiles) {
  // Pruning rounds distances differently from the pair kernel, and must not drop a pair at the very cut-off.
  const double radius = pair_cutoff(params.nonbonded) * 1.0001;
  return {{input_mesh(params)}, {.outer_radius = radius, .inner_radius = radius, .tiles = tiles}};
}

int own_compute_units(const Device& device) {
  // A reproducible run must not depend on its company.
  const int sharers = device.is_reproducible() ? 1 : device.properties().sharers;
  return std::max(device.properties().compute_units / sharers, 1);
}

ListSettings choose_list(const Device& device, int ranks, const System& system, const RunParams& params,
                         const State& state, const Splitting& splitting, std::optional<int> search_interval,
                         std::optional<TileShape> tiles) {
  const PairListParams& asked = params.pair_list;
  if (asked.energy_tolerance <= 0) {
    if (search_interval && *search_interval > asked.interval) {
      throw Error(ErrorKind::usage,
                  text("the list cannot last {} steps: the input fixes rlist for nstlist = {}", *search_interval,
                       asked.interval),
                  "set verlet-buffer-tolerance in the .mdp file, or drop -nstlist");
    }
    return {asked.radius, asked.radius, search_interval.value_or(asked.interval), 0, 1, tiles};
  }
  // A barostat needs room to shrink the box.
  const double margin = params.barostat.kind == BarostatKind::none ? 0.999 : 0.9;
  const ListProblem problem{system.atom_count(),
                            effective_density(state, pair_cutoff(params.nonbonded)),
                            margin * longest_list_radius(state.box, params.periodic_z),
                            own_compute_units(device),
                            ranks,
                            tiles,
                            device.is_cpu(),
                            pair_cutoff(params.nonbonded) - coulomb_cutoff(params.nonbonded, splitting)};
  // The estimate is generous for clusters and long lifetimes, but close for short-lived rows. GROMACS's lists therefore
  // drift far less than the tolerance allows, users rely on that, and rows need this share of it to do as well.
  constexpr double inner_share = 0.015;
  RunParams inner = params;
  inner.pair_list.energy_tolerance *= inner_share;
  // Missed LJ pairs all attract, so where they set the buffer, as in Martini, no errors cancel and the estimate is
  // close for clusters too. The pressure measures just those pairs, and these shares keep the drift below GROMACS's.
  constexpr double inner_pressure_share = 0.005, outer_pressure_share = 0.05;
  inner.pair_list.pressure_tolerance *= inner_pressure_share;
  RunParams outer = params;
  outer.pair_list.pressure_tolerance *= outer_pressure_share;
  return cheapest_list(BufferEstimator(system, outer, state, splitting),
                       BufferEstimator(system, inner, state, splitting), problem, search_interval);
}

void agree_on(Tuning& tuning, const Peers& peers) {
  MeshSettings& mesh = tuning.mesh.settings;
  peers.agree(mesh.splitting.cutoff);
  peers.agree(mesh.splitting.beta);
  peers.agree(mesh.splitting.polynomial);
  peers.agree(mesh.grid);
  peers.agree(mesh.order);
  peers.agree(tuning.list);
}

std::string describe_pair_kernel(std::optional<TileShape> tiles) {
  if (!tiles) return "Pair kernel in use: rows";
  return text("Pair kernel in use: tiles of {} x {} atoms", tiles->cluster_size, tiles->j_atoms());
}

std::vector<std::string> describe_tuning(const Tuning& tuning, const RunParams& params) {
  const ListSettings& list = tuning.list;
  std::vector<std::string> lines{
      describe_pair_kernel(list.tiles),
      text("Outer pair list: radius {:.3f} nm, searched every {} steps", list.outer_radius, list.search_interval)};
  lines.push_back(list.prune_interval == 0
                      ? text("Inner pair list: radius {:.3f} nm, pruned after each search", list.inner_radius)
                      : text("Inner pair list: radius {:.3f} nm, pruned every {} steps, rolling parts: {}",
                             list.inner_radius, list.prune_interval * list.prune_parts, list.prune_parts));
  if (params.nonbonded.coulomb != CoulombKind::ewald) return lines;

  const MeshSettings& mesh = tuning.mesh.settings;
  lines.push_back(text("Ewald splitting: {}, cut-off {:g} nm, grid {} x {} x {}, order {}",
                       mesh.splitting.is_gaussian() ? "Gaussian" : "polynomial", mesh.splitting.cutoff, mesh.grid[0],
                       mesh.grid[1], mesh.grid[2], mesh.order));
  if (!mesh.splitting.is_gaussian()) {
    lines.push_back(
        text("RMS force error on the first frame: {:.3g} kJ/mol/nm; with the input's Gaussian and grid {:.3g}",
             tuning.mesh.error, tuning.mesh.input_error));
    lines.emplace_back("Only the sum of Coulomb (SR) and Coul. recip. compares with GROMACS's; -notunepme keeps each.");
  }
  return lines;
}

}  // namespace octomd
