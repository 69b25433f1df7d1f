#include "formats/trajectory_reader.h"

#include <string>

#include "base/error.h"
#include "base/text.h"
#include "formats/file_type.h"
#include "formats/g96.h"
#include "formats/gro.h"
#include "formats/pdb.h"
#include "formats/trr.h"
#include "formats/xtc.h"

namespace octomd {

TrajectoryReader::TrajectoryReader(const std::filesystem::path& path) : file_(path) {
  const std::string type = file_type(path);
  if (type == ".xtc") read_frame_ = read_xtc_frame;
  if (type == ".trr") read_frame_ = read_trr_frame;
  if (type == ".gro") read_frame_ = read_gro_frame;
  if (type == ".g96") read_frame_ = read_g96_frame;
  if (type == ".pdb" || type == ".ent" || type == ".brk") {
    read_frame_ = [box = Box{}](InputFile& file) mutable { return read_pdb_frame(file, box); };
  }
  if (!read_frame_) {
    throw Error(ErrorKind::unsupported,
                text("cannot read {}: it is not an .xtc, .trr, .gro, .g96 or .pdb file", path.string()),
                "convert it with `gmx trjconv`");
  }
}

std::optional<TrajectoryFrame> TrajectoryReader::next() {
  std::optional<TrajectoryFrame> frame = read_frame_(file_);
  while (frame && frame->positions.empty()) frame = read_frame_(file_);
  return frame;
}

}  // namespace octomd
