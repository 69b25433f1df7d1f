#pragma once

#include <string>

#include "formats/trajectory_frame.h"
#include "model/system.h"

namespace octomd {

/// A PDB file with the frame's positions and box. It has no chain identifiers and no elements.
std::string encode_pdb(const System& system, const FrameView& frame);

}  // namespace octomd
