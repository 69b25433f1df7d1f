#include "pairs/pair_list.h"

#include <gtest/gtest.h>

#include <map>
#include <numbers>
#include <tuple>

#include "testing/every_device.h"
#include "testing/forwarding_device.h"
#include "testing/random.h"
#include "testing/reference_pairs.h"

namespace octomd {
namespace {

using testing::Configuration;

constexpr double cutoff = 0.6;
constexpr ListSettings settings{
    .outer_radius = 0.85, .inner_radius = 0.7, .search_interval = 10, .prune_interval = 1, .prune_parts = 3};
// Rounding may put a pair this near to the radius on either side.
constexpr double margin = 1e-4;

/// How often each pair occurs, by its atoms and whether it is excluded.
using PairCounts = std::map<std::tuple<AtomId, AtomId, bool>, int>;

struct Listed {
  Listed(Device& real, const Configuration& liquid, double density, const ListSettings& radii = settings,
         bool in_halves = false)
      : pruning(real, [&](DeviceProperties& properties) { properties.has_half_pairs = in_halves; }),
        domain(pruning, liquid.system),
        list(domain, liquid.system, AtomKinds(liquid.system), liquid.state.box, density, cutoff, radii) {
    domain.set_box(liquid.state.box);
    domain.set_positions(liquid.state.positions);
    list.fit();
  }

  PairCounts pairs_within(double radius) const {
    Device& device = domain.device();
    const Box box = domain.read_box();
    const auto positions = device.read(domain.positions);
    const auto atoms = device.read(domain.atom_of_slot);
    const auto rows = device.read(list.rows_at(step).entries);
    const auto masks = device.read(list.masks);
    const auto extents = device.read(list.rows_at(step).extents);
    const auto at = [&](int slot) { return Vec3{positions[slot].x, positions[slot].y, positions[slot].z}; };

    PairCounts counts;
    for (int i = 0; i < domain.slot_count(); ++i) {
      const int cluster = i / cluster_size;
      for (int k = 0; atoms[i] >= 0 && k < extents[cluster].end; ++k) {
        const std::uint32_t entry = rows[cluster * list.room().row + k];
        const auto j = static_cast<int>(entry % (1U << entry_slot_bits));
        const auto shift = static_cast<int>(entry >> entry_slot_bits);
        const int b = shift / 5 % 3 - 1;
        const int c = shift / 15 - 1;
        const Vec3 d = at(i) - at(j) - box[0] * (shift % 5 - 2) - box[1] * b - box[2] * c;
        const bool is_met_twice = shift == shift_none && j / cluster_size == cluster;
        if (shift == shift_away || length(d) >= radius || (is_met_twice && j < i)) continue;
        const bool excluded =
            k < extents[cluster].masked_end && (masks[cluster * list.room().masked + k] >> (i % cluster_size)) % 2 != 0;
        ++counts[{std::min(atoms[i], atoms[j]), std::max(atoms[i], atoms[j]), excluded}];
      }
    }
    return counts;
  }

  testing::DisguisedDevice pruning;
  Domain domain;
  PairList list;
  Step step;  ///< The one whose rows are read.
};

PairCounts brute_force(const Configuration& liquid, double radius) {
  PairCounts counts;
  testing::for_each_pair_within(liquid, radius, [&](const auto& pair) { ++counts[{pair.i, pair.j, pair.excluded}]; });
  return counts;
}

/// The pairs that `some` has more often than `others`.
int surplus(const PairCounts& some, const PairCounts& others) {
  int total = 0;
  for (const auto& [pair, count] : some) total += std::max(0, count - (others.contains(pair) ? others.at(pair) : 0));
  return total;
}

void expect_each_pair_once(const Listed& listed, const Configuration& liquid, double radius = settings.inner_radius) {
  const PairCounts found = listed.pairs_within(radius - margin);
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(surplus(brute_force(liquid, radius - 2 * margin), found), 0) << "pairs are missing";
  EXPECT_EQ(surplus(found, brute_force(liquid, radius)), 0) << "pairs are doubled or wrongly masked";
}

Box random_box(testing::Random& random) {
  const double x = random.uniform(1.25, 2.6);
  const double y = random.uniform(1.75, 2.6);
  const auto skew = [&](double length) { return random.uniform(-0.5, 0.5) * length; };
  return {{{x, 0, 0}, {skew(x), y, 0}, {skew(x), skew(y), random.uniform(1.25, 2.6)}}};
}

TEST_P(EveryDevice, ASearchListsEachPairOnceInAnyBox) {
  testing::Random random(1);
  for (unsigned seed = 0; seed < 8; ++seed) {
    const auto liquid = testing::random_liquid(random_box(random), 90, seed % 2 == 0 ? 1 : 0.4, seed);
    expect_each_pair_once(Listed(device(), liquid, 90), liquid);
  }
}

TEST_P(EveryDevice, ListsGrowWhenTheDensityWasUnderestimated) {
  const auto liquid = testing::random_liquid({{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}, 200, 1, 3);
  expect_each_pair_once(Listed(device(), liquid, 2), liquid);
}

TEST_P(EveryDevice, RowsMayBeLongerThanLocalMemory) {
  const auto liquid = testing::random_liquid({{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}, 200, 1, 6);
  const ListSettings wide{.outer_radius = 1.6, .inner_radius = 1.6};
  const Listed listed(device(), liquid, 200, wide);
  const auto is_long = [](const RowExtent& row) { return row.end > 1600; };
  ASSERT_TRUE(std::ranges::any_of(device().read(listed.list.rows.extents), is_long));
  expect_each_pair_once(listed, liquid, wide.inner_radius);
}

TEST_P(EveryDevice, HalfPrecisionTakesLittleOfTheBufferAndNothingOfTheCutOff) {
  const auto liquid = testing::random_liquid({{{2.6, 0, 0}, {0, 2.6, 0}, {0, 0, 2.6}}}, 90, 1, 7);
  expect_each_pair_once(Listed(device(), liquid, 90, settings, true), liquid, settings.inner_radius - 0.002);

  // In a gas, a cluster is many times as wide as the cut-off.
  const auto gas = testing::random_liquid({{{25, 0, 0}, {0, 25, 0}, {0, 0, 25}}}, 0.1, 1, 8);
  const ListSettings bare{.outer_radius = cutoff, .inner_radius = cutoff};
  expect_each_pair_once(Listed(device(), liquid, 90, bare, true), liquid, cutoff);
  expect_each_pair_once(Listed(device(), gas, 0.1, bare, true), gas, cutoff);
}

TEST_P(EveryDevice, ClustersAreCompactInASliverOfEachColumn) {
  testing::Random random(5);
  auto film = testing::random_liquid({{{3, 0, 0}, {0, 3, 0}, {0, 0, 12}}}, 4, 1, 5);
  for (Vec3f& r : film.state.positions)
    r = narrow(Vec3{random.uniform(0.1, 0.2), random.uniform(0, 3), random.uniform(0, 12)});
  const Listed listed(device(), film, 90);
  expect_each_pair_once(listed, film);

  // Eight atoms take up 0.7 nm of a column's height, and the half of a super-cluster 2.7 nm.
  const std::vector<Float4> bounds = device().read(listed.list.grid().bounds);
  double heights = 0;
  for (std::size_t low = 0; low < bounds.size(); low += 2)
    heights += bounds[low].w * (bounds[low + 1].z - bounds[low].z);
  EXPECT_LT(heights / film.system.atom_count(), 1);
}

TEST_P(EveryDevice, AGpuTakesEachRowOnceAndTheLongOnesFirst) {
  if (device().is_cpu()) GTEST_SKIP() << "its threads take the rows by their place";
  const auto slab = testing::random_liquid({{{3, 0, 0}, {0, 3, 0}, {0, 0, 3}}}, 90, 0.5, 9);
  const Listed listed(device(), slab, 90);
  const std::vector<int> order = device().read(listed.list.order);
  EXPECT_TRUE(std::ranges::is_permutation(order, device().read(listed.list.plain_order)));
  const std::vector<RowExtent> extents = device().read(listed.list.rows.extents);
  const int longest = std::ranges::max(extents, {}, &RowExtent::end).end;
  EXPECT_GT(extents[order.front()].end, 0.8 * longest);
  EXPECT_EQ(extents[order.back()].end, 0);
}

TEST_P(EveryDevice, RollingPruningRenewsEveryRow) {
  testing::Random random(2);
  auto liquid = testing::random_liquid(random_box(random), 90, 1, 4);
  const Listed listed(device(), liquid, 90);

  // No two atoms close in by more than the outer buffer.
  auto positions = device().read(listed.domain.positions);
  const double reach = (settings.outer_radius - settings.inner_radius) / 2 / std::sqrt(3.0);
  for (const int slot : device().read(listed.domain.slot_of_atom)) {
    const Vec3f move = narrow(random.in_cube(reach));
    const Float4 old = positions[slot];
    positions[slot] = {old.x + move.x, old.y + move.y, old.z + move.z, old.w};
  }
  device().write(listed.domain.positions, positions);
  liquid.state.positions = listed.domain.read_positions();
  ASSERT_GT(surplus(brute_force(liquid, settings.inner_radius - margin), listed.pairs_within(settings.inner_radius)),
            0);

  Plan plan;
  for (int age = 1; age <= settings.prune_parts; ++age) listed.list.add_tasks(plan, {settings.step_at(age)});
  device().run(std::move(plan));
  expect_each_pair_once(listed, liquid);
}

TEST_P(EveryDevice, PruningAheadListsThePairsThatTheVelocitiesForetell) {
  testing::Random random(3);
  auto liquid = testing::random_liquid(random_box(random), 90, 1, 4);
  constexpr ListSettings ahead{.outer_radius = 0.85,
                               .inner_radius = 0.7,
                               .search_interval = 20,
                               .prune_interval = 6,
                               .parts_ahead = 2,
                               .foresight = 0.5};
  Listed listed(device(), liquid, 90, ahead);
  const PairCounts first_pairs = listed.pairs_within(ahead.inner_radius);

  // No two atoms close in by more than the outer buffer.
  const double speed = (ahead.outer_radius - ahead.inner_radius) / 2 / std::numbers::sqrt3 / ahead.foresight;
  std::vector<Vec3f> velocities;
  auto foretold = device().read(listed.domain.positions);
  for (const int slot : device().read(listed.domain.slot_of_atom)) {
    const Vec3f move = narrow(widen(velocities.emplace_back(narrow(random.in_cube(speed)))) * ahead.foresight);
    const Float4 old = foretold[slot];
    foretold[slot] = {old.x + move.x, old.y + move.y, old.z + move.z, old.w};
  }
  listed.domain.set_velocities(velocities);

  const std::map<int, int> parts{{4, 2}, {5, 1}, {10, 2}, {11, 1}, {16, 2}, {17, 1}};
  for (int age = 0; age < ahead.search_interval; ++age)
    EXPECT_EQ(ahead.step_at(age).prune, parts.contains(age) ? parts.at(age) : 0);
  // A search makes its own list.
  ListSettings shorter = ahead;
  shorter.search_interval = 18;
  for (const int age : {16, 17}) EXPECT_EQ(shorter.step_at(age).prune, 0);

  const auto take_steps = [&](int first, int end) {
    Plan plan;
    for (int age = first; age < end; ++age) {
      listed.step = {ahead.step_at(age)};
      listed.list.add_tasks(plan, listed.step);
      listed.list.add_later_tasks(plan, listed.step);
    }
    device().run(std::move(plan));
  };
  take_steps(0, ahead.prune_interval);
  EXPECT_EQ(listed.pairs_within(ahead.inner_radius), first_pairs);

  // The atoms stay where they were foretold, so each later list must hold the same pairs.
  device().write(listed.domain.positions, foretold);
  listed.domain.set_velocities(std::vector<Vec3f>(velocities.size()));
  liquid.state.positions = listed.domain.read_positions();
  for (int age = ahead.prune_interval; age < ahead.search_interval; age += ahead.prune_interval / 2) {
    SCOPED_TRACE(age);
    take_steps(age, std::min(age + ahead.prune_interval / 2, ahead.search_interval));
    expect_each_pair_once(listed, liquid);
  }
}

}  // namespace
}  // namespace octomd
