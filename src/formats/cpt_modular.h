#pragma once

#include "formats/cpt.h"
#include "formats/value_tree.h"

// GROMACS's modular simulator, which runs most of md-vv, keeps its state in a tree at the end of a checkpoint, and
// leaves stale values in the usual places. Like octomd, it saves the moment before a step.
namespace octomd::cpt {

/// Whether that simulator takes a run with md-vv, in the release of this year.
bool suits_modular_simulator(const TprFile& run, int release_year);

void write_modular_state(const State& state, const RunParams& params, int version, XdrWriter& out);

/// Overwrites what the tree holds of the state. `in` serves messages.
void read_modular_state(const ValueTree& tree, const TprFile& run, int version, const XdrReader& in, State& state);

}  // namespace octomd::cpt
