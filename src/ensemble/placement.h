#pragma once

namespace octomd {

/// A place among the simulations, or ranks of one, that a command runs on one node.
struct Placement {
  int turn = 0;             ///< Among all of them. They take the GPUs in turn.
  int on_node = 1;          ///< How many there are.
  int in_process = 1;       ///< How many of them are in this process.
  int team = 0, teams = 1;  ///< Among those that may use the same CPUs.
};

}  // namespace octomd
