#pragma once

#include <array>

namespace octomd {

class Communicator;

/// The number of domains along x and y. Each has the whole height of the box.
using DomainCounts = std::array<int, 2>;

/// How one simulation is shared among ranks.
struct Decomposition {
  Communicator* ranks = nullptr;  ///< Null, like a single rank, keeps it whole. It must outlive the simulation.
  DomainCounts counts{};          ///< Zeros leave them to be chosen.
  bool balances_load = true;
};

}  // namespace octomd
