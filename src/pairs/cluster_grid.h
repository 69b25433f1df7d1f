#pragma once

#include <algorithm>
#include <vector>

#include "domain/domain.h"
#include "pairs/layout.h"

namespace octomd {

/// Sorts a domain's atoms into clusters and super-clusters.
class ClusterGrid {
 public:
  struct Columns {
    Buffer<int> starts;      ///< The first slot of each column, and then the end of the last.
    Buffer<int> bin_starts;  ///< The atoms below each bin in its column.
  };

  /// `density` is the number of atoms per nm^3 where there are any. It reserves the domain's slots.
  ClusterGrid(Domain& domain, const std::vector<int>& kind_of_atom, const Box& box, double density);

  /// Adds the tasks that put the atoms into the box and reassign their slots. With `lj_first`, each cluster starts with
  /// its atoms that have LJ; without, each half of it is compact.
  void add_tasks(Plan& plan, bool lj_first) const;

  /// For one of several ranks, whose parts change. It sorts the owned atoms or, after them, the halo, which stays where
  /// its owners have put it. It waits, and gives the part as many slots as it needs.
  void sort(Part part);
  /// The most fillers that both sorts can need.
  int most_fillers() const;

  Range clusters(Part part) const { return domain_->slots(part).in_units_of(cluster_size); }
  int cluster_count() const { return std::max(clusters(Part::owned).end, clusters(Part::halo).end); }

  GridShape shape;
  Columns columns;        ///< Of the owned atoms.
  Buffer<Float4> bounds;  ///< Two corners for each cluster.
  Buffer<int> kind_of_slot;

 private:
  int column_count() const { return shape.columns_x * shape.columns_y; }
  int most_slots(int atoms) const;
  void make_room();
  Kernel& kernel(const char* name) const;
  void add_sorting(Plan& plan, Part part, const Columns& sorted) const;
  void add_forming(Plan& plan, Part part, bool lj_first) const;

  Domain* domain_;
  Columns halo_columns_;
  Buffer<int> kind_of_atom_, bin_counts_, by_height_;
  Buffer<Float4> wrapped_;
  Buffer<Int2> arrival_, binned_;
};

}  // namespace octomd
