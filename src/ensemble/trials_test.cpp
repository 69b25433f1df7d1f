#include "ensemble/trials.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/units.h"

namespace octomd {
namespace {

using Order = std::vector<int>;

const Ladder ladder{{{300, 1, 0}, {330, 40, 1}, {370, 90, 2}}, true, true, true};
const Offers frozen{{{-10, -7, -3}, {-4, -5, -2}, {0, -1, -4}}, {10, 11, 10.5}};

double weight(const Order& atoms) {
  double exponent = 0;
  for (int replica = 0; replica < 3; ++replica) {
    const Rung& rung = ladder.rungs[replica];
    exponent -=
        (frozen.energies[atoms[replica]][replica] + rung.pressure * frozen.volumes[atoms[replica]] / units::bar) /
        (units::boltzmann * rung.temperature);
  }
  return std::exp(exponent);
}

TEST(Trials, GiveEachOrderOfFrozenAtomsItsBoltzmannWeight) {
  constexpr int attempts = 20'000;
  for (const int swaps : {0, 5}) {
    Trials trials(ladder, {.interval = 10, .swaps = swaps, .seed = 1}, 0);
    Order atoms = {0, 1, 2};
    std::map<Order, double> shares;
    for (int attempt = 1; attempt <= attempts; ++attempt) {
      Offers offers;
      for (const int held : atoms) {
        offers.energies.push_back(frozen.energies[held]);
        offers.volumes.push_back(frozen.volumes[held]);
      }
      Order next;
      for (const int source : trials.attempt(10 * attempt, 0, offers).sources) next.push_back(atoms[source]);
      atoms = next;
      shares[atoms] += 1.0 / attempts;
    }
    ASSERT_EQ(shares.size(), 6);
    double sum = 0;
    for (const auto& [order, share] : shares) sum += weight(order);
    for (const auto& [order, share] : shares) EXPECT_NEAR(share, weight(order) / sum, 0.015) << swaps;
  }
}

TEST(Trials, WriteTheLinesThatScriptsParse) {
  Trials trials({{{300}, {310}, {320}, {330}}, true}, {.interval = 10}, 1);
  const Offers offers{{std::vector(4, 0.0), std::vector(4, 0.0), std::vector(4, 0.0), std::vector(4, 1e6)},
                      {1, 1, 1, 1}};
  EXPECT_EQ(trials.attempt(10, 0.02, offers).lines,
            "Replica exchange at step 10 time 0.02000\n"
            "Repl 0 <-> 1  dE_term =  0.000e+00 (kT)\n"
            "Repl ex  0 x  1    2    3\n"
            "Repl pr   1.0       .00\n\n");
  EXPECT_THAT(trials.attempt(20, 0.04, offers).lines, testing::HasSubstr("Repl ex  0    1 x  2    3\n"));
  EXPECT_THAT(trials.statistics(), testing::HasSubstr("Repl  2 attempts, 1 odd, 1 even\n"
                                                      "Repl  average probabilities:\n"
                                                      "Repl     0    1    2    3\n"
                                                      "Repl      1.0  1.0  .00\n"));
  EXPECT_THAT(trials.statistics(), testing::HasSubstr("Repl  0.5000  0.0000  0.5000  0.0000  1\n"));
}

}  // namespace
}  // namespace octomd
