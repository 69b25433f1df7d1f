#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// Something that replicas compare, boiled down to a hash.
struct SharedSetting {
  const char* name = "";  ///< It is valid only in the process that made it.
  std::size_t hash = 0;
  bool is_number = false;  ///< It is one number that means something to the user.
  double value = 0;
  bool is_of_potential = false;  ///< Replicas that differ in it can exchange, from the energies of each other's atoms.

  std::string shown() const;
};

/// The schedule, the kinds of coupling, how the atoms can move, and all that the potential depends on besides the
/// lambda state. Every system has the same names in the same order. A setting that is not in force counts as zero.
std::vector<SharedSetting> shared_settings(const System& system, const RunParams& params, const State& state);

}  // namespace octomd
