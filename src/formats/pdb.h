#pragma once

#include <optional>
#include <string>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"
#include "model/system.h"

namespace octomd {

/// A PDB file with the frame's positions and box. It has no chain identifiers and no elements.
std::string encode_pdb(const System& system, const FrameView& frame);

/// The atoms of the next model; nothing at the end of the file. `box` is that of the latest CRYST1 record, since a
/// file may have one for all of its models.
std::optional<TrajectoryFrame> read_pdb_frame(InputFile& file, Box& box);

}  // namespace octomd
