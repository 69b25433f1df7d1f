#include "domain/borders.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace octomd {
namespace {

/// In positions of a domain. A volume of mesh takes about a quarter of the bytes of one of atoms.
double traffic(const Box& box, double radius, DomainCounts counts) {
  double with_halo = 1;
  for (int axis = 0; axis < 2; ++axis) {
    if (counts[axis] > 1) with_halo *= 1 + radius * counts[axis] / box[axis][axis];
  }
  // The transforms work on slabs along x, so only domains of that shape keep their charges.
  return with_halo + (1 - 1.0 / counts[1]) / 4;
}

/// The end of each of so many consecutive pieces of about equal cost.
std::vector<std::size_t> cut_evenly(std::span<const int> columns, std::span<const double> costs, int pieces) {
  double total = 0;
  for (const int column : columns) total += costs[column];
  std::vector<std::size_t> ends;
  std::size_t end = 0;
  double before = 0;
  for (int piece = 1; piece < pieces; ++piece) {
    while (end < columns.size() && before + costs[columns[end]] / 2 < total * piece / pieces)
      before += costs[columns[end++]];
    ends.push_back(end);
  }
  ends.push_back(columns.size());
  return ends;
}

}  // namespace

DomainCounts choose_domain_counts(const Box& box, double radius, int ranks, DomainCounts asked) {
  if (asked != DomainCounts{}) return asked;
  DomainCounts best{ranks, 1};
  for (int y = 2; y <= ranks; ++y) {
    const DomainCounts counts{ranks / y, y};
    if (ranks % y == 0 && traffic(box, radius, counts) < traffic(box, radius, best)) best = counts;
  }
  return best;
}

std::vector<int> draw_borders(ColumnCounts columns, std::span<const double> costs, DomainCounts domains) {
  std::vector<int> order(costs.size()), ranks(costs.size());
  std::iota(order.begin(), order.end(), 0);
  int rank = 0;
  for (std::size_t strip_start = 0; const std::size_t strip_end : cut_evenly(order, costs, domains[0])) {
    const std::span<int> strip = std::span(order).subspan(strip_start, strip_end - strip_start);
    std::ranges::stable_sort(strip, {}, [&](int column) { return column % columns[1]; });
    for (std::size_t next = 0; const std::size_t end : cut_evenly(strip, costs, domains[1])) {
      while (next < end) ranks[strip[next++]] = rank;
      ++rank;
    }
    strip_start = strip_end;
  }
  return ranks;
}

std::vector<Region> regions_around(ColumnCounts columns, std::span<const int> rank_of_column, int ranks, const Box& box,
                                   double margin) {
  using Corner = std::array<double, 2>;
  std::vector<Corner> lows(ranks, {HUGE_VAL, HUGE_VAL}), highs(ranks, {-HUGE_VAL, -HUGE_VAL});
  for (int column = 0; const int rank : rank_of_column) {
    const int along_x = column / columns[1], along_y = column % columns[1];
    for (int corner = 0; corner < 8; ++corner) {
      const auto side = [&](int axis) { return corner >> axis & 1; };
      const auto widened = [&](int axis, double share) {
        return box[axis][axis] * share + (2 * side(axis) - 1) * margin;
      };
      const double w = widened(2, side(2)) / box[2].z;
      const double v = (widened(1, 1.0 * (along_y + side(1)) / columns[1]) - w * box[2].y) / box[1].y;
      const double u = (widened(0, 1.0 * (along_x + side(0)) / columns[0]) - v * box[1].x - w * box[2].x) / box[0].x;
      lows[rank] = {std::min(lows[rank][0], u), std::min(lows[rank][1], v)};
      highs[rank] = {std::max(highs[rank][0], u), std::max(highs[rank][1], v)};
    }
    ++column;
  }
  std::vector<Region> regions(ranks, {.half_widths = {-1, -1}});
  for (int rank = 0; rank < ranks; ++rank) {
    for (int axis = 0; axis < 2 && lows[rank][axis] <= highs[rank][axis]; ++axis) {
      regions[rank].centre[axis] = std::midpoint(lows[rank][axis], highs[rank][axis]);
      regions[rank].half_widths[axis] = std::min((highs[rank][axis] - lows[rank][axis]) / 2, 1.0);
    }
  }
  return regions;
}

}  // namespace octomd
