#include "engine/tuning.h"

#include <cmath>

#include "base/text.h"
#include "model/check.h"

namespace octomd {

Tuning single_point_tuning(const RunParams& params, std::optional<TileShape> tiles) {
  // Pruning rounds distances differently from the pair kernel, and must not drop a pair at the very cut-off.
  const double radius = pair_cutoff(params.nonbonded) * 1.0001;
  return {{input_mesh(params)}, {.outer_radius = radius, .inner_radius = radius, .tiles = tiles}};
}

Tuning tune_forces(Device& device, const System& system, const RunParams& params, const State& sample, bool tune_pme,
                   const Preferences& preferences) {
  if (!tune_pme || params.nonbonded.coulomb != CoulombKind::ewald) return {{input_mesh(params)}};
  const bool wants_far = preferences.far_entries && !preferences.tiles && suits_far_entries(system, params);
  // That leaves over 0.4 of the input's error to the far entries. They save more than a shorter cut-off would.
  constexpr double mesh_share = 0.91;
  const bool may_shorten = preferences.shorter_cutoff && !preferences.tiles && !wants_far;
  Tuning tuning{choose_mesh(device, system, params, sample, may_shorten, wants_far ? mesh_share : 1)};
  if (wants_far) tuning.far = choose_far_entries(device, system, params, sample, tuning.mesh);
  return tuning;
}

void agree_on(MeshSettings& mesh, const Peers& peers) {
  peers.agree(mesh.splitting.cutoff);
  peers.agree(mesh.splitting.beta);
  peers.agree(mesh.splitting.polynomial);
  peers.agree(mesh.grid);
  peers.agree(mesh.order);
  peers.agree(mesh.taper);
}

std::string describe_pair_kernel(std::optional<TileShape> tiles) {
  if (!tiles) return "Pair kernel in use: rows";
  return text("Pair kernel in use: tiles of {} x {} atoms", tiles->cluster_size, tiles->j_atoms());
}

std::vector<std::string> describe_list(const ListSettings& list) {
  const std::string pruning =
      list.prune_interval == 0 ? "after each search"
      : list.parts_ahead > 0
          ? text("every {} steps, parts ahead: {}", list.prune_interval, list.parts_ahead)
          : text("every {} steps, rolling parts: {}", list.prune_interval * list.prune_parts, list.prune_parts);
  return {text("Outer pair list: radius {:.3f} nm, searched every {} steps", list.outer_radius, list.search_interval),
          text("Inner pair list: radius {:.3f} nm, pruned {}", list.inner_radius, pruning)};
}

std::vector<std::string> describe_tuning(const Tuning& tuning, const RunParams& params) {
  std::vector<std::string> lines = describe_list(tuning.list);
  lines.insert(lines.begin(), describe_pair_kernel(tuning.list.tiles));
  if (params.nonbonded.coulomb != CoulombKind::ewald) return lines;

  const MeshSettings& mesh = tuning.mesh.settings;
  lines.push_back(text("Ewald splitting: {}, cut-off {:g} nm, grid {} x {} x {}, order {}",
                       mesh.splitting.is_gaussian() ? "Gaussian" : "polynomial", mesh.splitting.cutoff, mesh.grid[0],
                       mesh.grid[1], mesh.grid[2], mesh.order));
  if (!mesh.splitting.is_gaussian()) {
    if (tuning.far.radius > 0) {
      lines.push_back(
          text("Pairs beyond {:.3f} nm: forces by polynomials, in half precision on a GPU, with an RMS error of {:.3g} "
               "kJ/mol/nm",
               tuning.far.radius, tuning.far.error));
    }
    lines.push_back(
        text("RMS force error on the first frame: {:.3g} kJ/mol/nm; with the input's Gaussian and grid {:.3g}",
             std::hypot(tuning.mesh.error, tuning.far.error), tuning.mesh.input_error));
    lines.emplace_back("Only the sum of Coulomb (SR) and Coul. recip. compares with GROMACS's; -notunepme keeps each.");
  }
  return lines;
}

}  // namespace octomd
