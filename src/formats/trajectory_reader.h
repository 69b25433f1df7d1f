#pragma once

#include <filesystem>
#include <optional>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

namespace octomd {

/// Reads the frames of an .xtc, .trr or .gro file, one at a time. The extension gives the format.
class TrajectoryReader {
 public:
  explicit TrajectoryReader(const std::filesystem::path& path);

  /// The next frame that has positions; nothing at the end of the file.
  std::optional<TrajectoryFrame> next();

 private:
  InputFile file_;
  std::optional<TrajectoryFrame> (*read_frame_)(InputFile&) = nullptr;
};

}  // namespace octomd
