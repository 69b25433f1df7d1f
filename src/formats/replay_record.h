#pragma once

#include <memory>
#include <string>

#include "formats/xdr_reader.h"
#include "model/replay.h"

// What follows the end marker of a reproducible run's checkpoint. docs/exact-sums.md has the layout.
namespace octomd {

std::string encode_replay_record(const Replay& replay);

/// Reads the rest of the file. Null unless that is a whole record of a known version: the checkpoint serves without.
std::shared_ptr<const Replay> read_replay_record(XdrReader& in);

}  // namespace octomd
