#pragma once

#include <cstdint>

namespace octomd {

/// The radii and lifetimes of the dual pair list.
struct ListSettings {
  double outer_radius = 1;
  double inner_radius = 1;
  int search_interval = 1;
  /// One of `prune_parts` parts of the inner list is pruned anew every `prune_interval` steps; 0 means never.
  int prune_interval = 0;
  int prune_parts = 1;

  /// The part, counted from 1, that is pruned `age` steps after a search; 0 for none.
  std::uint8_t part_to_prune(std::int64_t age) const {
    if (prune_interval == 0 || age == 0 || age % prune_interval != 0) return 0;
    return static_cast<std::uint8_t>((age / prune_interval - 1) % prune_parts + 1);
  }
};

}  // namespace octomd
