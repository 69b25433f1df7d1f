#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "pairs/atom_kinds.h"
#include "pairs/cluster_grid.h"
#include "pairs/list_settings.h"
#include "pairs/tile_list.h"

namespace octomd {

struct RowSet {
  Buffer<std::uint32_t> entries;
  Buffer<RowExtent> extents;
};

/// The dual pair list. A search makes the outer list of cluster pairs, and pruning keeps the inner list fresh: rows or
/// tiles. pairs/layout.inc and the kernels describe both. It must not outlive its Domain.
class PairList {
 public:
  /// It sets the domain's grid, so the positions must be set afterwards.
  PairList(Domain& domain, const System& system, const AtomKinds& kinds, const Box& box, double density, double cutoff,
           const ListSettings& settings);

  /// Adds the step's search or pruning for the i-clusters of the home, after Domain::send_positions. A list that fills
  /// up reports trouble_list_full.
  void add_tasks(Plan& plan, Step step) const;

  /// Adds the pruning ahead, if the settings have any. It is launched after the pair kernel, but does not wait for it.
  void add_later_tasks(Plan& plan, Step step) const;

  /// Follows Domain::lay_out.
  void follow_layout();

  /// Whether the step leaves its pruning to the tile kernel, which must then run.
  bool pair_kernel_prunes(Step step) const { return tiles && step.search && step.slow_forces; }

  /// Searches once, and makes the lists long enough for that with room to spare. Earlier plans are then void.
  /// Returns any other trouble of that search.
  Status fit();

  /// Makes room for the longest lists that any search or pruning needed, and clears the domain's status.
  /// Returns whether that voided earlier plans, on any rank.
  bool grow();

  const ListSettings& settings() const { return settings_; }
  /// They hold from the next search on, in new plans. The tiles' shape must stay.
  void set_settings(const ListSettings& settings);
  const ClusterGrid& grid() const { return grid_; }
  const ListSizes& room() const { return room_; }
  /// The length of each cluster's outer list.
  const Buffer<int>& outer_counts() const { return outer_counts_; }

  /// The rows that a step's pair kernel takes.
  const RowSet& rows_at(Step step) const { return step.spare_rows && !step.search ? spare_rows_ : rows; }

  RowSet rows;                 ///< As a search leaves them.
  Buffer<std::uint8_t> masks;  ///< For a row's first entries, the i-atoms that exclude each.
  /// The clusters, in the order in which a GPU should take their rows. It is made while the search's own step runs.
  Buffer<int> order;
  Buffer<int> plain_order;        ///< 0, 1, 2 and so on.
  std::optional<TileList> tiles;  ///< With it, a row holds only its first entries.

 private:
  friend class TileList;

  void add_search(Plan& plan, Step step) const;
  void add_pruning(Plan& plan, Step step, const Buffer<Float4>& positions, const RowSet& target, int turn,
                   int parts) const;
  void add_ordering(Plan& plan) const;
  void allocate_lists(const ListSizes& room);
  RowSet allocate_rows() const;
  void allocate_spares();
  Kernel& subgroup_kernel(const char* file, const char* name, const KernelOptions& options = {},
                          int subgroups = 1) const;

  Domain* domain_;
  double cutoff_;
  ListSettings settings_;
  ClusterGrid grid_;
  ListSizes room_{};
  /// For each atom, where the exclusions of its kind start: their number, and then each partner less the atom.
  Buffer<int> exclusion_starts_, exclusions_;
  Buffer<int> outer_counts_;
  Buffer<Int2> outer_;
  Buffer<ListSizes> needed_;
  /// These two are empty without pruning ahead.
  RowSet spare_rows_;
  Buffer<Float4> forecast_;
  std::array<std::unique_ptr<Kernel>, 3> cpu_kernels_;  ///< They replace the kernels of the same names.
};

}  // namespace octomd
