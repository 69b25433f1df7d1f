#include "domain/borders.h"

#include <gmock/gmock.h>

#include <cmath>

namespace octomd {
namespace {

TEST(Borders, EvenOutAnUnevenLoad) {
  constexpr ColumnCounts columns{30, 20};
  std::vector<double> costs;
  for (int x = 0; x < columns[0]; ++x) {
    for (int y = 0; y < columns[1]; ++y) costs.push_back(std::hypot(x - 8, y - 12) < 7 ? 10 : 0.5);
  }
  std::vector<double> loads(6);
  for (std::size_t column = 0; const int rank : draw_borders(columns, costs, {3, 2})) loads[rank] += costs[column++];
  EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), 15);
}

TEST(Borders, LeaveRanksEmptyIfColumnsAreFew) {
  const std::vector<int> ranks = draw_borders({2, 1}, std::vector{1.0, 1.0}, {4, 1});
  EXPECT_NE(ranks[0], ranks[1]);
  const std::vector<Region> regions = regions_around({2, 1}, ranks, 4, {{{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}}, 0.1);
  EXPECT_EQ(std::ranges::count_if(regions, &Region::is_empty), 2);
}

TEST(Borders, CutALongBoxAcrossItsLength) {
  EXPECT_EQ(choose_domain_counts({{{80, 0, 0}, {0, 8, 0}, {0, 0, 8}}}, 1.2, 8, {}), (DomainCounts{8, 1}));
  EXPECT_EQ(choose_domain_counts({{{8, 0, 0}, {0, 80, 0}, {0, 0, 8}}}, 1.2, 8, {}), (DomainCounts{1, 8}));
  EXPECT_EQ(choose_domain_counts({{{40, 0, 0}, {0, 40, 0}, {0, 0, 8}}}, 1.2, 64, {}), (DomainCounts{8, 8}));
}

TEST(Borders, ARegionLeansWithTheBox) {
  // The first column is a quarter of the box along x, and the top of the box has moved by half of it.
  const std::vector<int> ranks{0, 1, 2, 3};
  const Region region = regions_around({4, 1}, ranks, 4, {{{8, 0, 0}, {0, 8, 0}, {4, 0, 8}}}, 0)[0];
  EXPECT_DOUBLE_EQ(region.centre[0] - region.half_widths[0], -0.5);
  EXPECT_DOUBLE_EQ(region.centre[0] + region.half_widths[0], 0.25);
  EXPECT_GE(region.half_widths[1], 0.5);
}

}  // namespace
}  // namespace octomd
