#pragma once

#include <optional>
#include <string>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"
#include "model/system.h"

namespace octomd {

/// A .gro file with the frame's positions, its box, and its velocities if it has any.
std::string encode_gro(const System& system, const FrameView& frame);

/// The next positions and box, with any number of decimals; nothing at the end of the file. The step and the time are
/// those that the title gives after "step=" and "t=".
std::optional<TrajectoryFrame> read_gro_frame(InputFile& file);

}  // namespace octomd
