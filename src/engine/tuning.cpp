#include "engine/tuning.h"

#include "base/text.h"
#include "model/check.h"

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

void agree_on(MeshSettings& mesh, const Peers& peers) {
  peers.agree(mesh.splitting.cutoff);
  peers.agree(mesh.splitting.beta);
  peers.agree(mesh.splitting.polynomial);
  peers.agree(mesh.grid);
  peers.agree(mesh.order);
}

std::string describe_pair_kernel(std::optional<TileShape> tiles) {
  if (!tiles) return "Pair kernel in use: rows";
  return text("Pair kernel in use: tiles of {} x {} atoms", tiles->cluster_size, tiles->j_atoms());
}

std::vector<std::string> describe_list(const ListSettings& list) {
  return {text("Outer pair list: radius {:.3f} nm, searched every {} steps", list.outer_radius, list.search_interval),
          list.prune_interval == 0
              ? text("Inner pair list: radius {:.3f} nm, pruned after each search", list.inner_radius)
              : text("Inner pair list: radius {:.3f} nm, pruned every {} steps, rolling parts: {}", list.inner_radius,
                     list.prune_interval * list.prune_parts, list.prune_parts)};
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
    lines.push_back(
        text("RMS force error on the first frame: {:.3g} kJ/mol/nm; with the input's Gaussian and grid {:.3g}",
             tuning.mesh.error, tuning.mesh.input_error));
    lines.emplace_back("Only the sum of Coulomb (SR) and Coul. recip. compares with GROMACS's; -notunepme keeps each.");
  }
  return lines;
}

}  // namespace octomd
