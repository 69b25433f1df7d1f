#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "ensemble/ladder.h"

namespace octomd {

struct ExchangeOptions {
  std::int64_t interval = 0;  ///< Steps between attempts; 0 for none.
  std::int64_t swaps = 0;     ///< Random pairs to try in an attempt. With 0 or 1, every other pair of neighbours.
  std::int64_t seed = -1;     ///< -1 for the first replica's `ld-seed`.

  friend bool operator==(const ExchangeOptions&, const ExchangeOptions&) = default;
};

/// What the trials need to know of each replica's atoms.
struct Offers {
  /// [c][r]: the energy of replica c's atoms in replica r's potential. Only pairs that are tried need be right.
  std::vector<std::vector<double>> energies;
  std::vector<double> volumes;
};

/// Metropolis trials of exchanges, their statistics, and their lines for the log as GROMACS writes them. Each replica
/// has its own, and all come to the same result.
class Trials {
 public:
  struct Outcome {
    std::vector<int> sources;  ///< For each replica, the one whose atoms it gets.
    std::string lines;
  };

  /// `own` is the replica whose log gets the lines.
  Trials(Ladder ladder, ExchangeOptions options, int own);

  const Ladder& ladder() const { return ladder_; }
  bool tries_neighbours() const { return options_.swaps <= 1; }

  /// The neighbour that this replica is tried with at a step, if any.
  std::optional<int> partner(std::int64_t step) const;

  std::string heading() const;
  Outcome attempt(std::int64_t step, double time, const Offers& offers);
  std::string statistics() const;

 private:
  /// What a swap adds to the replicas' enthalpies, in units of kT.
  struct Cost {
    double energy = 0, volume = 0;
    double probability() const;
  };

  int count() const { return static_cast<int>(ladder_.rungs.size()); }
  int parity_at(std::int64_t step) const { return static_cast<int>(step / options_.interval % 2); }
  Cost cost(const Offers& offers, const std::vector<int>& sources, int a, int b) const;
  void try_neighbours(int parity, const Offers& offers, std::mt19937_64& random, Outcome& outcome);
  void try_random_pairs(const Offers& offers, std::mt19937_64& random, Outcome& outcome);

  Ladder ladder_;
  ExchangeOptions options_;
  int own_;
  std::array<std::int64_t, 2> attempts_{};  ///< By the parity of the pairs' upper replica.
  std::vector<double> probability_sums_;    ///< By the pair's upper replica, as is the next.
  std::vector<std::int64_t> exchanges_;
  std::vector<std::vector<std::int64_t>> moves_;
  std::vector<int> origins_;  ///< Where each replica's atoms were at the start.
};

}  // namespace octomd
