#include "decomposition/domain_grid.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error.h"

namespace octomd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Most lie in a drop around a corner of the cell, and so in all its images.
std::vector<Vec3> drop_in_vapour() {
  std::mt19937 random(3);
  std::normal_distribution<double> drop(0, 0.08);
  std::uniform_real_distribution<double> vapour(-1, 2);
  std::vector<Vec3> points;
  for (int k = 0; k < 24000; ++k) {
    const auto draw = [&] { return k % 4 == 0 ? vapour(random) : drop(random); };
    points.push_back({draw(), draw(), draw()});
  }
  return points;
}

std::vector<double> loads_of(const DomainGrid& grid, const std::vector<Vec3>& points) {
  std::vector<double> loads(std::size_t{1} * grid.counts()[0] * grid.counts()[1] * grid.counts()[2]);
  for (const Vec3 point : points) ++loads.at(grid.rank_at(point));
  return loads;
}

double imbalance(const DomainGrid& grid, const std::vector<Vec3>& points) {
  const std::vector<double> loads = loads_of(grid, points);
  return std::ranges::max(loads) * static_cast<double>(loads.size()) / static_cast<double>(points.size()) - 1;
}

TEST(DomainGrid, TheFirstCutsGiveEachRankAsManyPoints) {
  const std::vector<Vec3> points = drop_in_vapour();
  EXPECT_LT(imbalance(DomainGrid({4, 3, 2}, points), points), 0.03);
}

TEST(DomainGrid, BalancingEvensOutAnUnevenLoad) {
  const std::vector<Vec3> points = drop_in_vapour();
  DomainGrid grid({4, 3, 2}, {});
  ASSERT_GT(imbalance(grid, points), 1);
  for (int round = 0; round < 30; ++round) grid.balance(loads_of(grid, points));
  EXPECT_LT(imbalance(grid, points), 0.05);
}

TEST(DomainGrid, ExactlyOneOfTwoRanksHostsTheirPairs) {
  for (const DomainCounts counts : {DomainCounts{2, 1, 1}, {2, 2, 2}, {4, 2, 2}, {5, 4, 3}}) {
    const DomainGrid grid(counts, {});
    for (int rank = 0; rank < counts[0] * counts[1] * counts[2]; ++rank) {
      EXPECT_EQ(grid.rank_at(grid.centre(rank)), rank);
      for (int other = 0; other < rank; ++other) EXPECT_NE(grid.hosts(rank, other), grid.hosts(other, rank));
    }
  }
}

TEST(DomainCounts, ALongBoxIsCutAcrossItsLength) {
  const Box box{{{4, 0, 0}, {0, 4, 0}, {0, 0, 40}}};
  EXPECT_THAT(choose_domain_counts({box, true, 1}, 6, {}), ElementsAre(1, 1, 6));
  EXPECT_EQ(choose_domain_counts({box, false, 1}, 6, {})[2], 1);
}

TEST(DomainCounts, ABoxThatIsTooSmallSaysHowManyRanksWouldDo) {
  try {
    choose_domain_counts({{{{2.1, 0, 0}, {0, 2.1, 0}, {0, 0, 2.1}}}, true, 1}, 11, {});
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("too small for 11 ranks"));
    EXPECT_EQ(error.hint(), "9 ranks would do");
  }
}

}  // namespace
}  // namespace octomd
