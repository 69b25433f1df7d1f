#pragma once

#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// Throws an input Error that names the first value that no run could use. After it, every index is in range, every
/// per-atom and per-group list has its size, and the numbers that a run uses are finite and of the right sign.
void check_input(const System& system, const RunParams& params, const State& state);

/// The part of check_input that is about the box, the positions and the velocities.
void check_state(const System& system, const RunParams& params, const State& state);
/// The same for one of its vectors for each atom: "position" or "velocity".
void check_vectors(const System& system, const std::vector<Vec3f>& vectors, std::string_view what);

/// The larger of the two cut-offs.
double pair_cutoff(const NonbondedParams& params);

/// The longest cut-off for which an atom meets at most one image of another.
double longest_cutoff(const Box& box, bool periodic_z);

}  // namespace octomd
