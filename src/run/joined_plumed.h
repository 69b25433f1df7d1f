#pragma once

#include <cstdint>
#include <optional>

#include "ensemble/ensemble.h"
#include "run/plumed_script.h"

// Copies of PLUMED that are joined wait for each other, through MPI, on any step. All simulations make these calls
// together.
namespace octomd {

/// The MPI group to join them by, if the script of any simulation needs that. Throws if they cannot be joined.
std::optional<int> group_for_plumed(const PlumedScript& script, Ensemble& ensemble);

/// Throws unless all take the same steps of dynamics. An endless run has no `last_step`.
void require_same_steps(Ensemble& ensemble, bool is_dynamics, std::int64_t first_step,
                        std::optional<std::int64_t> last_step);

}  // namespace octomd
