#pragma once

#include <cstdint>

#include "domain/domain.h"
#include "pairs/layout.h"
#include "pairs/list_settings.h"

namespace octomd {

#include "pairs/tile_layout.inc"

class PairList;

/// The shape that suits the device's sub-group width, with what the OCTOMD_TILE_* variables override.
TileShape tile_shape(const DeviceProperties& device);

/// The inner list as tiles: for each super-cluster, packs of j-clusters with masks of the i-clusters that each one
/// meets. pairs/tiles.inc describes it. It must not outlive its Domain.
class TileList {
 public:
  /// How a kernel that includes pairs/tiles.inc is launched.
  struct Launch {
    KernelSpec spec;
    TileLayout layout;
    int groups_per_list;
  };

  /// It holds what a pair list with that much room can find, except that exclusions may ask for more `masked` room.
  TileList(Domain& domain, const TileShape& shape, const ListSizes& room);

  /// Adds the tasks that make the outer masks and the exclusions from what the pair list's search has found.
  void add_packing(Plan& plan, Step step, const PairList& list) const;
  /// Adds the task that renews the inner masks of every `parts`th super-cluster from `part` on.
  void add_pruning(Plan& plan, double radius, int part, int parts) const;

  /// Completes `spec`, for work-groups that take `concurrency` slices of a list at once.
  Launch launch(KernelSpec spec, int concurrency = 1) const;

  int list_count() const { return domain_->home_slots() / super_cluster_size; }

  Buffer<Int2> lengths;  ///< Of each list's two sections.
  Buffer<std::uint32_t> entries, outer_masks, inner_masks;
  Buffer<std::uint64_t> exclusions;

 private:
  /// The sub-groups that share out the atoms of one slice of a list.
  int part_count() const { return cluster_size / shape_.cluster_size * (cluster_size / shape_.j_atoms()); }

  Domain* domain_;
  TileShape shape_;
  TileLayout layout_;
};

}  // namespace octomd
