#pragma once

#include <cstdint>

#include "formats/value_tree.h"
#include "model/run_params.h"
#include "model/state.h"

// The entries of State::modules for which GROMACS's checkpoints have sections of their own. These follow the energy
// history, and the header has a set of bits for each. A reader fails if its section does not fit the run.
namespace octomd::cpt {

/// The bits are 0 if there is nothing to write.
std::uint32_t pull_sum_bits(const State& state);
void write_pull_sums(const State& state, const RunParams& params, XdrWriter& out);
void read_pull_sums(XdrReader& in, const RunParams& params, State& state);

std::uint32_t lambda_weight_bits(const RunParams& params, int version);
void write_lambda_weights(const State& state, const RunParams& params, int version, XdrWriter& out);
void read_lambda_weights(XdrReader& in, const RunParams& params, int version, State& state);

/// The same in the tree of the modular simulator.
void write_lambda_weights(const State& state, const RunParams& params, int version, TreeWriter& tree);
void read_lambda_weights(const ValueTree& tree, const XdrReader& in, const RunParams& params, int version,
                         State& state);

inline constexpr std::uint32_t all_awh_bits = 0x3ff;
std::uint32_t awh_bits(const State& state);
void write_awh(const State& state, const RunParams& params, int version, XdrWriter& out);
void read_awh(XdrReader& in, const RunParams& params, int version, State& state);

}  // namespace octomd::cpt
