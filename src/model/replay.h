#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace octomd {

/// The engine's own state at a pair search, shortly before a State of a reproducible run. The order of all sums goes
/// back to that search, so a restart repeats the steps in between.
struct Replay {
  std::int64_t fingerprint = 0;  ///< Of the program, and of the atoms' properties that are in the buffers.
  std::int64_t step = 0;
  bool is_first_step = false;        ///< The run started there, so the step computed energies.
  std::vector<double> choices;       ///< What the engine had learnt about the atoms' motion, and chose its lists by.
  std::vector<std::string> buffers;  ///< The bytes of Domain::kept().
};

}  // namespace octomd
