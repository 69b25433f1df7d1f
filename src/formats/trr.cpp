#include "formats/trr.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "formats/xdr_writer.h"

namespace octomd {
namespace {

constexpr int trr_magic = 1993;
constexpr std::string_view trr_signature = "GMX_trn_file";
constexpr std::size_t header_size = 76;  // Up to the time, which is the first value whose precision varies.

/// The header gives the size of each in bytes. Only the box, positions, velocities and forces are still written.
enum Block : std::uint8_t { run_params, energies, box, virial, pressure, topology, symbols, x, v, f, block_count };

}  // namespace

std::string encode_trr_frame(const FrameView& frame) {
  const std::size_t atoms = std::max({frame.positions.size(), frame.velocities.size(), frame.forces.size()});
  constexpr std::size_t max_atoms = std::numeric_limits<std::int32_t>::max() / sizeof(Vec3f);
  if (atoms > max_atoms) throw Error(ErrorKind::io, text("a .trr file holds at most {} atoms", max_atoms));

  std::array<std::size_t, block_count> sizes{};
  sizes[box] = 9 * sizeof(float);
  sizes[x] = frame.positions.size_bytes();
  sizes[v] = frame.velocities.size_bytes();
  sizes[f] = frame.forces.size_bytes();

  XdrWriter out;
  out.int32(trr_magic);
  out.int32(trr_signature.size() + 1);
  out.string(trr_signature);
  for (const std::size_t size : sizes) out.int32(static_cast<std::int32_t>(size));
  out.int32(static_cast<std::int32_t>(atoms));
  out.int32(static_cast<std::int32_t>(frame.step));
  out.int32(0);  // Energy terms.
  out.float32(frame.time);
  out.float32(frame.lambda);
  out.matrix(frame.box);
  for (const auto field : {frame.positions, frame.velocities, frame.forces}) out.vectors(field);
  return out.take();
}

std::optional<TrajectoryFrame> read_trr_frame(InputFile& file) {
  if (file.remaining() == 0) return std::nullopt;
  XdrReader header = file.next_bytes(header_size, "a frame's header");
  if (header.int32() != trr_magic) header.fail("this is not the start of a .trr frame");
  header.int32();
  if (header.string() != trr_signature) header.fail("this is not the start of a .trr frame");
  std::array<std::int64_t, block_count> sizes{};
  for (std::int64_t& size : sizes) size = header.int32();
  const std::int64_t atoms = header.int32();
  TrajectoryFrame frame{.step = header.int32()};
  header.int32();

  const bool is_double = sizes[box] != 0 ? sizes[box] == 72 : std::max({sizes[x], sizes[v], sizes[f]}) == 24 * atoms;
  const std::int64_t real_size = is_double ? 8 : 4;
  std::int64_t body_size = 2 * real_size;
  for (int block = 0; block < block_count; ++block) {
    const std::int64_t reals = block >= x ? 3 * atoms : (block >= box && block <= pressure ? 9 : 0);
    if (sizes[block] < 0 || (sizes[block] != 0 && sizes[block] != reals * real_size)) {
      header.fail(text("a block of {} bytes does not fit {} atoms", sizes[block], atoms));
    }
    body_size += sizes[block];
  }

  XdrReader body = file.next_bytes(body_size, text("the frame of step {}", *frame.step));
  body.set_double_precision(is_double);
  frame.time = body.real();
  body.real();
  if (sizes[box] != 0) frame.box = body.matrix();
  body.skip(sizes[virial] + sizes[pressure], 1);
  if (sizes[x] != 0) frame.positions = body.vectors(atoms);
  if (sizes[v] != 0) frame.velocities = body.vectors(atoms);
  if (sizes[f] != 0) frame.forces = body.vectors(atoms);
  return frame;
}

}  // namespace octomd
