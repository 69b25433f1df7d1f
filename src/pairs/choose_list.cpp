#include "pairs/choose_list.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/try_setting.h"
#include "domain/domain.h"

namespace octomd {
namespace {

// Costs are in units of the pair kernel's time for one row entry.
constexpr double prune_cost_per_candidate = 0.3;
constexpr double search_cost_per_candidate = 1.3;
/// A search is a chain of small kernels, whose latency idles a large device.
constexpr double search_latency_per_compute_unit = 22000;

/// The j-atoms that one i-atom accounts for, if a list reaches `cluster_edges` cluster edges past its radius.
double entries_per_atom(const ListProblem& problem, double radius, double cluster_edges) {
  const double reach = radius + cluster_edges * std::cbrt(double{cluster_size} / problem.density);
  return 2.1 * problem.density * reach * reach * reach / double{cluster_size};
}

double cost_per_step(const ListProblem& problem, const ListSettings& settings) {
  const double rows = problem.atom_count * entries_per_atom(problem, settings.inner_radius, 0.42);
  const double candidates = problem.atom_count * entries_per_atom(problem, settings.outer_radius, 0.9);
  const double pruning = prune_cost_per_candidate * candidates;
  const double search =
      search_cost_per_candidate * candidates + pruning + search_latency_per_compute_unit * problem.compute_units;
  const int lifetime = settings.prune_interval * settings.prune_parts;
  return rows + (lifetime > 0 ? pruning / lifetime : 0) + search / settings.search_interval;
}

}  // namespace

double longest_list_radius(const Box& box, bool periodic_z) {
  return std::min(box[0].x, periodic_z ? std::min(box[1].y - std::abs(box[2].y), box[2].z) : box[1].y);
}

ListSettings cheapest_list(const BufferEstimator& buffers, const ListProblem& problem,
                           std::optional<int> search_interval) {
  // These keep step with the usual output and coupling intervals, so that few kinds of batch arise.
  const std::vector<int> intervals =
      search_interval ? std::vector{*search_interval} : std::vector{1, 2, 5, 10, 20, 25, 50, 100, 200};
  const int prune_interval = try_setting("PRUNE_INTERVAL", 2);
  const int forced_parts = try_setting("PARTS", 0);
  constexpr int most_parts = 12;

  std::vector<double> inner_radii(most_parts + 1);
  for (int parts = 1; parts <= most_parts; ++parts) inner_radii[parts] = buffers.radius(parts * prune_interval - 1);

  ListSettings best;
  double best_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](const ListSettings& settings) {
    const bool fits = settings.outer_radius <= problem.longest_radius || settings.search_interval == intervals.front();
    const double cost = cost_per_step(problem, settings);
    if (forced_parts > 0 && (settings.prune_interval == 0 || settings.prune_parts != forced_parts)) return;
    if (fits && cost < best_cost) {
      best = settings;
      best_cost = cost;
    }
  };
  for (const int interval : intervals) {
    const double outer = buffers.radius(interval - 1, {cluster_size, cluster_size});
    const double unpruned = buffers.radius(interval - 1);
    consider({std::max(outer, unpruned), unpruned, interval});
    for (int parts = 1; parts <= most_parts && parts * prune_interval < interval; ++parts) {
      consider({std::max(outer, inner_radii[parts]), inner_radii[parts], interval, prune_interval, parts});
    }
  }
  return best;
}

}  // namespace octomd
