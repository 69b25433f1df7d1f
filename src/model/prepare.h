#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/connectivity.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/topology.h"

namespace octomd {

/// The settings that are used up in preparing a run. A comment in backquotes names the .mdp option.
struct Preparation {
  bool has_box = true;         ///< False for `pbc` = no.
  int excluded_bonds = 3;      ///< `nrexcl`
  double fudge_qq = 1;         ///< `fudgeQQ`
  double grid_spacing = 0.12;  ///< `fourierspacing`
  ConstrainedBonds constrained_bonds = ConstrainedBonds::none;
  std::optional<double> velocity_temperature;  ///< `gen-temp`, if velocities are to be drawn.
  std::uint64_t velocity_seed = 0;
  std::array<std::vector<std::string>, group_kind_count> group_names;
};

/// The .mdp option that names the groups of each GroupKind.
inline constexpr std::array<const char*, group_kind_count> group_options = {
    "tc-grps", "energygrps", "acc-grps", "freezegrps", "comm-grps", "compressed-x-grps"};

/// Does what grompp does: makes the system, and completes the parameters and the state. The result has passed
/// check_input. These are derived where they are given as shown:
///  - sides of the PME grid that are 0, coupling intervals that are negative, and what each module derives;
///  - lists by group, such as `frozen_axes`, that cover only the named groups.
System prepare(const Topology& topology, const Preparation& preparation, RunParams& params, State& state);

}  // namespace octomd
