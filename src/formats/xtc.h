#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

namespace octomd {

/// Why positions cannot be stored in an .xtc file.
struct XtcMisfit {
  std::size_t atom = 0;  ///< Index into the positions.
  std::string problem;   ///< Follows the atom's name in a message.
};

std::optional<XtcMisfit> find_xtc_misfit(std::span<const Vec3f> positions, double precision);

/// One frame of an .xtc file, with the positions rounded to 1/precision nm. They must have no misfit.
std::string encode_xtc_frame(const FrameView& frame, double precision);

/// The next frame; nothing at the end of the file.
std::optional<TrajectoryFrame> read_xtc_frame(InputFile& file);

}  // namespace octomd
