#pragma once

#include <optional>
#include <string>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

namespace octomd {

/// One frame of a .trr file, in single precision.
std::string encode_trr_frame(const FrameView& frame);

/// The next frame, of either precision; nothing at the end of the file.
std::optional<TrajectoryFrame> read_trr_frame(InputFile& file);

}  // namespace octomd
