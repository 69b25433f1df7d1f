#pragma once

#include <string>

#include "formats/xdr_reader.h"
#include "model/state.h"

// The entries of State::modules, whole and in full precision. They follow GROMACS's checkpoint, where it does not look.
namespace octomd {

/// Empty if there are none.
std::string encode_module_record(const State& state);

/// Reads nothing unless such a record comes next. A damaged one is an Error.
void read_module_record(XdrReader& in, State& state);

}  // namespace octomd
