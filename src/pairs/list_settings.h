#pragma once

#include <cstdint>
#include <optional>

#include "domain/step.h"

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
  /// If not 0, the next inner list is pruned into spare rows, one of so many parts on each step before it is due. That
  /// fills the time in which a small system leaves the device idle.
  int parts_ahead = 0;
  /// Each of those parts takes the positions that the atoms' velocities foretell for so many ps later.
  double foresight = 0;

  bool operator==(const ListSettings&) const = default;

  /// The steps between two looks at the atoms' displacements. The inner list must hold for so long, which is twice its
  /// life: its parts are of different ages, and an atom may speed up.
  int watch_interval() const {
    return prune_interval > 0 ? 2 * prune_interval * prune_parts : (search_interval + 3) / 4;
  }

  /// What a step does with the lists, `age` steps after a search.
  StepKind step_at(std::int64_t age) const {
    StepKind kind{.search = age == 0};
    if (prune_interval == 0 || age == 0) return kind;
    const std::int64_t life = age / prune_interval, due = (life + 1) * prune_interval;
    if (parts_ahead == 0) {
      kind.prune = static_cast<std::uint8_t>(age % prune_interval == 0 ? (life - 1) % prune_parts + 1 : 0);
    } else {
      kind.prune = static_cast<std::uint8_t>(due - age <= parts_ahead && due < search_interval ? due - age : 0);
      kind.spare_rows = life % 2 == 1;
    }
    return kind;
  }
};

}  // namespace octomd
