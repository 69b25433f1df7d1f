#include "formats/xtc.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "formats/xdr_writer.h"
#include "formats/xtc_codec.h"

namespace octomd {
namespace {

constexpr int xtc_magic = 1995;
constexpr int max_uncompressed_atoms = 9;
constexpr std::size_t frame_header_size = 56;
constexpr std::size_t stream_header_size = 36;

/// Readers divide by the precision as the file holds it, in single precision.
double on_grid(float coordinate, double precision) {
  return std::rint(coordinate * double{static_cast<float>(precision)});
}

void put_compressed(XdrWriter& out, std::span<const Vec3f> positions, double precision) {
  xtc::StreamHeader header;
  header.low.fill(std::numeric_limits<std::int32_t>::max());
  header.high.fill(std::numeric_limits<std::int32_t>::min());
  std::vector<xtc::Point> points(positions.size());
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto value = points[atom][axis] = static_cast<std::int32_t>(on_grid(positions[atom][axis], precision));
      header.low[axis] = std::min(header.low[axis], value);
      header.high[axis] = std::max(header.high[axis], value);
    }
  }
  const std::string stream = xtc::compress(points, header);
  if (stream.size() > std::numeric_limits<std::int32_t>::max()) {
    throw Error(ErrorKind::io, text("{} atoms make an .xtc frame larger than 2 GB", positions.size()));
  }
  out.float32(precision);
  for (const std::int32_t value : header.low) out.int32(value);
  for (const std::int32_t value : header.high) out.int32(value);
  out.int32(header.hop_bits);
  out.string(stream);
}

std::vector<Vec3f> read_compressed(InputFile& file, int atoms, const std::string& section) {
  XdrReader in = file.next_bytes(stream_header_size, section);
  const double precision = in.float32();
  if (!(precision > 0)) in.fail(text("the precision is {}", precision));
  xtc::StreamHeader header;
  for (std::int32_t& value : header.low) value = in.int32();
  for (std::int32_t& value : header.high) value = in.int32();
  header.hop_bits = in.int32();
  const std::uint64_t size = in.uint32();

  XdrReader body = file.next_bytes(size + -size % 4, section);
  const auto points = xtc::expand(body.opaque(size), header, atoms);
  if (!points) body.fail("the compressed positions do not decode");
  std::vector<Vec3f> positions;
  positions.reserve(points->size());
  for (const auto& [x, y, z] : *points) positions.push_back(narrow({x / precision, y / precision, z / precision}));
  return positions;
}

}  // namespace

std::optional<XtcMisfit> find_xtc_misfit(std::span<const Vec3f> positions, double precision) {
  const bool is_compressed = positions.size() > max_uncompressed_atoms;
  // The range includes the origin, so one test covers both the size of a coordinate and the bounding box.
  Vec3 low, high;
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    for (int axis = 0; axis < 3; ++axis) {
      const float coordinate = positions[atom][axis];
      if (!std::isfinite(coordinate)) return XtcMisfit{atom, text("has {} = {}", "xyz"[axis], coordinate)};
      const double value = on_grid(coordinate, precision);
      low[axis] = std::min(low[axis], value);
      high[axis] = std::max(high[axis], value);
      if (is_compressed && !(high[axis] - low[axis] <= xtc::max_extent)) {
        return XtcMisfit{atom,
                         text("has {} = {:g} nm, but at compressed-x-precision {:g} the format spans only {:g} nm",
                              "xyz"[axis], coordinate, precision, xtc::max_extent / precision)};
      }
    }
  }
  return std::nullopt;
}

std::string encode_xtc_frame(const FrameView& frame, double precision) {
  const auto atoms = static_cast<std::int32_t>(frame.positions.size());
  XdrWriter out;
  out.int32(xtc_magic);
  out.int32(atoms);
  out.int32(static_cast<std::int32_t>(frame.step));
  out.float32(frame.time);
  out.matrix(frame.box);
  out.int32(atoms);
  if (atoms <= max_uncompressed_atoms) {
    out.vectors(frame.positions);
  } else {
    put_compressed(out, frame.positions, precision);
  }
  return out.take();
}

std::optional<TrajectoryFrame> read_xtc_frame(InputFile& file) {
  if (file.remaining() == 0) return std::nullopt;
  XdrReader header = file.next_bytes(frame_header_size, "a frame's header");
  if (header.int32() != xtc_magic) header.fail("this is not the start of an .xtc frame");
  const int atoms = header.int32();
  TrajectoryFrame frame{.step = header.int32(), .time = header.float32(), .box = header.matrix()};
  if (atoms < 0 || header.int32() != atoms) header.fail("the number of atoms is not valid");

  const std::string section = text("the frame of step {}", *frame.step);
  frame.positions = atoms <= max_uncompressed_atoms ? file.next_bytes(atoms * sizeof(Vec3f), section).vectors(atoms)
                                                    : read_compressed(file, atoms, section);
  return frame;
}

}  // namespace octomd
