#pragma once

#include <optional>

#include "pairs/excursion.h"
#include "pairs/list_buffer.h"
#include "pairs/list_settings.h"

namespace octomd {

/// What the cost of a list depends on, besides its settings.
struct ListProblem {
  int atom_count = 0;
  double density = 0;  ///< Atoms per nm^3, where there are any.
  double longest_radius = 0;
  int compute_units = 1;  ///< Of each rank.
  int ranks = 1;
  std::optional<TileShape> tiles;
  bool on_cpu = false;    ///< On the cpu back end, whose tasks are not the GPU's kernels.
  double lj_excess = 0;   ///< As in ListSettings.
  double far_radius = 0;  ///< As in ListSettings.
  double list_cost = 1;   ///< A factor on the estimated cost of searching and pruning.
  Excursions seen;        ///< The radii must cover these, whatever the estimators say.
  /// Of a box that is deformed.
  double strain_per_step = 0;
  double foresight = 0;  ///< As in ListSettings, if the lifetime that is chosen suits it.
};

/// The largest list radius that the periodic shifts can serve in this box.
double longest_list_radius(const Box& box, bool periodic_z);

/// The radii and lifetimes of least estimated cost among those that keep the estimators' tolerances.
/// A `search_interval` is obeyed if the box has room for its radius, and the atoms do not fly far beyond the estimate.
ListSettings cheapest_list(const BufferEstimator& outer_buffers, const BufferEstimator& inner_buffers,
                           const ListProblem& problem, std::optional<int> search_interval);

/// A list of the given radius. It lasts for `search_interval` steps, or for fewer if the atoms have outrun it.
ListSettings fixed_list(double radius, int search_interval, const ListProblem& problem);

}  // namespace octomd
