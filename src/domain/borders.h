#pragma once

#include <span>
#include <vector>

#include "base/box.h"
#include "domain/decomposition.h"

// How the columns of the search grid are shared among the ranks. They are numbered with y running fastest.
namespace octomd {

using ColumnCounts = std::array<int, 2>;

/// The counts for `ranks` that need the least traffic with lists of this radius, or `asked` unless that is zeros.
DomainCounts choose_domain_counts(const Box& box, double radius, int ranks, DomainCounts asked);

/// Returns the rank of each column. It cuts the box into strips along x and each strip along y, so that all pieces
/// have about the same cost. A border may have a step in it, and a rank may get no column.
std::vector<int> draw_borders(ColumnCounts columns, std::span<const double> costs, DomainCounts domains);

/// A block of the periodic cell, in fractions of its first two vectors. A half width of 1/2 or more is the whole axis.
struct Region {
  std::array<double, 2> centre{}, half_widths{1, 1};

  bool is_empty() const { return half_widths[0] < 0; }
};

/// For each rank, the region of all points within `margin` of its columns.
std::vector<Region> regions_around(ColumnCounts columns, std::span<const int> rank_of_column, int ranks, const Box& box,
                                   double margin);

}  // namespace octomd
