#pragma once

#include <optional>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

namespace octomd {

/// The next positions, step, time and box of a GROMOS-96 file; nothing at its end. The box ends a frame.
std::optional<TrajectoryFrame> read_g96_frame(InputFile& file);

}  // namespace octomd
