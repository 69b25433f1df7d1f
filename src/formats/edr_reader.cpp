#include "formats/edr_reader.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "formats/edr_layout.h"

namespace octomd {

EdrReader::EdrReader(const std::filesystem::path& path) : file_(path) {
  XdrReader start = take(12);
  if (start.int32() != edr::file_magic || start.int32() != edr::format_version) {
    throw Error(ErrorKind::input, text("{} is not an .edr file of GROMACS 4.6 or later", file_.name()));
  }
  for (std::uint32_t left = start.uint32(); left > 0; --left) terms_.push_back({read_word(), read_word()});
  section_ = "a frame";
}

XdrReader EdrReader::take(std::uint64_t size) { return file_.next_bytes(size, section_); }

std::string EdrReader::read_word() {
  constexpr std::uint32_t longest = 4096;
  XdrReader start = take(4);
  const std::uint32_t size = start.uint32();
  if (size > longest) start.fail(text("a name has {} letters", size));
  const auto letters = take((size + 3) / 4 * 4).opaque(size);
  return {letters.begin(), letters.end()};
}

/// Returns the bytes that the blocks take after the values.
std::uint64_t EdrReader::read_block_layouts(std::uint32_t count) {
  // By type: int, float, double, 64-bit int and character.
  constexpr std::array<std::uint64_t, 5> item_sizes = {4, 4, 8, 8, 4};
  std::uint64_t bytes = 0;
  for (std::uint32_t block = 0; block < count; ++block) {
    XdrReader start = take(8);
    start.int32();  // The id.
    for (std::uint32_t arrays = start.uint32(); arrays > 0; --arrays) {
      XdrReader array = take(8);
      const std::uint32_t type = array.uint32();
      if (type >= item_sizes.size()) array.fail(text("an array has the type {}", type));
      bytes = std::min(bytes + item_sizes[type] * array.uint32(), file_.remaining() + 1);
    }
  }
  return bytes;
}

EdrFrame EdrReader::read_frame() {
  // A real comes before the magic number, and so tells the precision.
  XdrReader start = take(8);
  start.float32();
  const bool is_double = start.int32() != edr::frame_magic;
  XdrReader header = take(is_double ? 56 : 52);
  if ((is_double && header.int32() != edr::frame_magic) || header.int32() != edr::format_version) {
    header.fail("no frame starts here");
  }
  EdrFrame frame;
  frame.time = header.float64();
  if (!std::isfinite(frame.time)) header.fail("the time is not finite");
  frame.step = header.int64();
  const bool has_sums = header.int32() > 0;
  header.skip(2, 8);  // The steps since the frame before, and their length.
  const std::uint32_t count = header.uint32();
  if (count != 0 && count != terms_.size()) header.fail(text("it has {} terms, not {}", count, terms_.size()));
  header.int32();  // Unused.
  const std::uint64_t block_bytes = read_block_layouts(header.uint32());

  const std::uint64_t real_size = is_double ? 8 : 4;
  const std::int64_t sums = has_sums ? 2 : 0;
  XdrReader body = take(12 + count * (1 + sums) * real_size + block_bytes);
  body.set_double_precision(is_double);
  body.skip(3, 4);  // A size, and two unused.
  frame.values.resize(count);
  for (double& value : frame.values) {
    value = body.real();
    body.bytes(sums * real_size);
  }
  body.bytes(block_bytes);
  return frame;
}

std::optional<EdrFrame> EdrReader::next() {
  while (file_.remaining() > 0) {
    if (EdrFrame frame = read_frame(); !frame.values.empty()) return frame;
  }
  return std::nullopt;
}

}  // namespace octomd
