#include "pairs/choose_list.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "domain/domain.h"

namespace octomd {
namespace {

/// In units of the pair kernel's time for one row entry.
struct Costs {
  double prune_per_candidate, search_per_candidate;
  /// What a compute unit idles away while a pruning launch, or a search's chain of small kernels, starts and ends.
  double prune_latency, search_latency;
};
constexpr Costs gpu_costs{0.3, 0.95, 3500, 16000};
constexpr Costs cpu_costs{0.3, 1.0, 200, 2000};

/// These keep step with the usual output and coupling intervals, so that few kinds of batch arise.
constexpr std::array round_intervals{1, 2, 5, 10, 20, 25, 50, 100, 200};

/// The j-atoms that one i-atom accounts for, if a list reaches `cluster_edges` cluster edges past its radius.
double entries_per_atom(const ListProblem& problem, double radius, double cluster_edges) {
  const double reach = radius + cluster_edges * std::cbrt(double{cluster_size} / problem.density);
  return 2.1 * problem.density * reach * reach * reach / double{cluster_size};
}

double cost_per_step(const ListProblem& problem, const ListSettings& settings) {
  const Costs& costs = problem.on_cpu ? cpu_costs : gpu_costs;
  const double rows = problem.atom_count * entries_per_atom(problem, settings.inner_radius, 0.42);
  const double candidates = problem.atom_count * entries_per_atom(problem, settings.outer_radius, 0.9);
  const double pruning = costs.prune_per_candidate * candidates;
  const double units = 1.0 * problem.compute_units * problem.ranks;
  const double search = costs.search_per_candidate * candidates + pruning + costs.search_latency * units;
  const int launches = settings.prune_interval > 0 ? (settings.search_interval - 1) / settings.prune_interval : 0;
  return rows + problem.list_cost *
                    (search + launches * (pruning / settings.prune_parts + costs.prune_latency * units)) /
                    settings.search_interval;
}

/// Rolling spreads the work evenly over the steps, but each part must still fill the device several times over.
int parts_for(const ListProblem& problem, int lifetime) {
  constexpr int clusters_per_compute_unit = 128;
  const int most =
      problem.atom_count / problem.ranks / (cluster_size * clusters_per_compute_unit * problem.compute_units);
  int parts = std::clamp(most, 1, lifetime);
  while (lifetime % parts != 0) --parts;
  return parts;
}

}  // namespace

double longest_list_radius(const Box& box, bool periodic_z) {
  return std::min(box[0].x, periodic_z ? std::min(box[1].y - std::abs(box[2].y), box[2].z) : box[1].y);
}

ListSettings cheapest_list(const BufferEstimator& outer_buffers, const BufferEstimator& inner_buffers,
                           const ListProblem& problem, std::optional<int> search_interval) {
  constexpr ClusterShape clusters{cluster_size, cluster_size};
  // A tile holds every pair that a row of as many i-atoms would.
  const ClusterShape inner_shape{problem.tiles ? problem.tiles->cluster_size : cluster_size, 1, problem.lj_excess};
  std::vector<int> intervals(round_intervals.begin(), round_intervals.end());
  if (search_interval) {
    const double estimate = outer_buffers.radius(*search_interval - 1, clusters);
    const double needed = std::max(estimate, problem.seen.outer.radius_for(*search_interval - 1));
    if (needed <= std::min(problem.longest_radius, 1.5 * estimate)) intervals = {*search_interval};
  }
  std::map<int, double> inner_radii;
  for (const int lifetime : {2, 4, 5, 6, 8, 10, 12, 15, 20, 25})
    inner_radii[lifetime] = inner_buffers.radius(lifetime - 1, inner_shape);

  ListSettings best{outer_buffers.radius(0), inner_buffers.radius(0)};
  double best_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](ListSettings settings) {
    const int life = settings.search_interval - 1;
    const int watched = settings.prune_interval > 0 ? std::min(settings.watch_interval(), life) : life;
    const int inner_life = settings.prune_interval > 0 ? settings.prune_interval * settings.prune_parts - 1 : life;
    settings.inner_radius *= 1 + problem.strain_per_step * inner_life;
    settings.outer_radius *= 1 + problem.strain_per_step * life;
    settings.inner_radius = std::max(settings.inner_radius, problem.seen.inner.radius_for(watched));
    settings.outer_radius =
        std::max({settings.outer_radius, settings.inner_radius, problem.seen.outer.radius_for(life)});
    const bool fits = settings.outer_radius <= problem.longest_radius;
    const double cost = cost_per_step(problem, settings);
    if (fits && cost < best_cost) {
      best = settings;
      best_cost = cost;
    }
  };
  for (const int interval : intervals) {
    const double outer = outer_buffers.radius(interval - 1, clusters);
    const double unpruned = inner_buffers.radius(interval - 1, inner_shape);
    consider({outer, unpruned, interval});
    for (const auto& [lifetime, inner] : inner_radii) {
      const int parts = parts_for(problem, lifetime);
      if (lifetime < interval) consider({outer, inner, interval, lifetime / parts, parts});
    }
  }
  best.tiles = problem.tiles;
  best.lj_excess = problem.lj_excess;
  best.far_radius = problem.far_radius;
  // If a part came any sooner, the forecast of an atom that vibrates could err by more than the free flight that the
  // buffer is for.
  constexpr int life_without_forecast = 4, most_parts_ahead = 2;
  if (problem.foresight > 0 && best.prune_parts == 1 && best.prune_interval > life_without_forecast) {
    best.parts_ahead = std::min(best.prune_interval - life_without_forecast, most_parts_ahead);
    best.foresight = problem.foresight;
  }
  return best;
}

ListSettings fixed_list(double radius, int search_interval, const ListProblem& problem) {
  const Excursion seen = problem.seen.outer.with(problem.seen.inner);
  while (seen.radius_for(search_interval - 1) > radius) {
    search_interval = *(std::ranges::lower_bound(round_intervals, search_interval) - 1);
  }
  return {radius, radius, search_interval, 0, 1, problem.tiles, 0, problem.far_radius};
}

}  // namespace octomd
