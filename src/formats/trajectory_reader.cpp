#include "formats/trajectory_reader.h"

#include <cctype>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "formats/gro.h"
#include "formats/trr.h"
#include "formats/xtc.h"

namespace octomd {

TrajectoryReader::TrajectoryReader(const std::filesystem::path& path) : file_(path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".xtc") read_frame_ = read_xtc_frame;
  if (extension == ".trr") read_frame_ = read_trr_frame;
  if (extension == ".gro") read_frame_ = read_gro_frame;
  if (read_frame_ == nullptr) {
    throw Error(ErrorKind::unsupported, text("cannot read {}: it is not an .xtc, .trr or .gro file", path.string()),
                "convert it with `gmx trjconv`");
  }
}

std::optional<TrajectoryFrame> TrajectoryReader::next() {
  std::optional<TrajectoryFrame> frame = read_frame_(file_);
  while (frame && frame->positions.empty()) frame = read_frame_(file_);
  return frame;
}

}  // namespace octomd
