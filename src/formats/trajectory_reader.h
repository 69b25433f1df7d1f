#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>

#include "formats/input_file.h"
#include "formats/trajectory_frame.h"

namespace octomd {

inline constexpr std::array trajectory_types = {".xtc", ".trr", ".gro", ".g96", ".pdb", ".ent", ".brk"};

/// Reads the frames of a file of one of those types, one at a time. The extension gives the format.
class TrajectoryReader {
 public:
  explicit TrajectoryReader(const std::filesystem::path& path);

  /// The next frame that has positions; nothing at the end of the file.
  std::optional<TrajectoryFrame> next();

 private:
  InputFile file_;
  std::function<std::optional<TrajectoryFrame>(InputFile&)> read_frame_;
};

}  // namespace octomd
