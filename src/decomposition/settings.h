#pragma once

#include <array>

namespace octomd {

class Communicator;

/// The number of domains along each box vector.
using DomainCounts = std::array<int, 3>;

/// How one simulation is shared among ranks.
struct DecompositionSettings {
  Communicator* ranks = nullptr;  ///< Null, like a single rank, keeps it whole. It must outlive the simulation.
  DomainCounts counts{};          ///< Zeros leave them to be chosen.
  bool balances_load = true;
};

}  // namespace octomd
