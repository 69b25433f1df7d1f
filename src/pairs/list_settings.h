#pragma once

#include <cstdint>
#include <optional>

namespace octomd {

/// Which pair kernel the user wants.
enum class PairKernel : std::uint8_t { automatic, rows, tiles };

/// How the tile kernel cuts a pair of clusters.
struct TileShape {
  int cluster_size = 8;
  int split = 1;              ///< The sub-groups that share out a j-cluster's atoms.
  int prune_concurrency = 1;  ///< The packs that a work-group of the prune kernel takes at once.

  int j_atoms() const { return cluster_size / split; }
  bool operator==(const TileShape&) const = default;
};

/// The radii and lifetimes of the dual pair list.
struct ListSettings {
  double outer_radius = 1;
  double inner_radius = 1;
  int search_interval = 1;
  /// One of `prune_parts` parts of the inner list is pruned anew every `prune_interval` steps; 0 means never.
  int prune_interval = 0;
  int prune_parts = 1;
  std::optional<TileShape> tiles;  ///< Without it, the inner list is rows.
  /// By so much the LJ cut-off exceeds Coulomb's. For pairs without LJ, rows reach that much less than `inner_radius`.
  double lj_excess = 0;
  /// If not 0, a row ends with its *far entries*: the atoms beyond this from all i-atoms, with or without LJ. Short
  /// polynomials do for their forces.
  double far_radius = 0;
  /// If not 0, pruning comes a step sooner, after the pair kernel and beside the update. It then takes the positions
  /// that the atoms' velocities foretell for so many ps later.
  double foresight = 0;

  bool operator==(const ListSettings&) const = default;

  /// The steps between two looks at the atoms' displacements. The inner list must hold for so long, which is twice its
  /// life: its parts are of different ages, and an atom may speed up.
  int watch_interval() const {
    return prune_interval > 0 ? 2 * prune_interval * prune_parts : (search_interval + 3) / 4;
  }

  /// The part, counted from 1, that is pruned `age` steps after a search; 0 for none.
  std::uint8_t part_to_prune(std::int64_t age) const {
    const std::int64_t first_use = foresight > 0 ? age + 1 : age;
    if (prune_interval == 0 || age == 0 || first_use % prune_interval != 0) return 0;
    if (foresight > 0 && first_use == search_interval) return 0;
    return static_cast<std::uint8_t>((first_use / prune_interval - 1) % prune_parts + 1);
  }
};

}  // namespace octomd
