#pragma once

#include <vector>

#include "domain/domain.h"
#include "pairs/layout.h"

namespace octomd {

/// Sorts a domain's atoms into clusters and super-clusters.
class ClusterGrid {
 public:
  /// `density` is the number of atoms per nm^3 where there are any. It sets the domain's grid.
  ClusterGrid(Domain& domain, const std::vector<int>& kind_of_atom, const Box& box, double density);

  /// Adds the tasks that put the atoms into the box and reassign their slots. With `lj_first`, each cluster starts with
  /// its atoms that have LJ; without, each half of it is compact.
  void add_tasks(Plan& plan, Step step, bool lj_first) const;

  /// Makes room for the domain's slots and arrivals. Earlier plans are then void.
  void follow_layout();

  /// Those of the home, which have lists.
  int cluster_count() const { return domain_->home_slots() / cluster_size; }

  Buffer<int> column_starts;  ///< The first slot of each column, or -1 if there is no room for it.
  Buffer<int> bin_starts;     ///< The atoms below each bin in its column.
  Buffer<Float4> bounds;      ///< Two corners for each cluster.
  Buffer<int> kind_of_slot;

 private:
  Kernel& kernel(const char* name) const;

  Domain* domain_;
  Buffer<int> kind_of_atom_, bin_counts_, by_height_;
  Buffer<Float4> wrapped_;
  Buffer<Int2> arrival_, binned_;
};

}  // namespace octomd
