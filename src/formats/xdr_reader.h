#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/box.h"

namespace octomd {

/// The whole of a file. Throws an input Error that names the file and the cause.
std::vector<unsigned char> read_file(const std::filesystem::path& path);

/// Reads big-endian values from bytes that it does not own. Reading past the end throws an input Error that names
/// the file, the section and the offset.
class XdrReader {
 public:
  /// `file_offset` is where `bytes` starts in the file; it serves messages only.
  XdrReader(std::span<const unsigned char> bytes, std::string file_name, std::uint64_t file_offset = 0)
      : bytes_(bytes), file_name_(std::move(file_name)), file_offset_(file_offset) {}

  /// Names the part of the file that follows, for messages: "the header".
  void enter(std::string section) { section_ = std::move(section); }
  /// The size of what real(), vec3(), matrix() and vectors() read. It starts as single precision.
  void set_double_precision(bool is_double) { is_double_ = is_double; }

  std::size_t real_size() const { return is_double_ ? 8 : 4; }
  std::size_t position() const { return position_; }
  std::size_t remaining() const { return bytes_.size() - position_; }
  const std::string& file_name() const { return file_name_; }

  /// The next `size` bytes, with no padding.
  std::span<const unsigned char> bytes(std::size_t size) {
    if (size > remaining()) fail_truncated();
    position_ += size;
    return bytes_.subspan(position_ - size, size);
  }
  /// The next `size` bytes, then the padding to a multiple of four.
  std::span<const unsigned char> opaque(std::size_t size);

  /// An unsigned integer of `size` bytes, at most 8.
  std::uint64_t unsigned_integer(std::size_t size) {
    std::uint64_t value = 0;
    for (const unsigned char byte : bytes(size)) value = value << 8 | byte;
    return value;
  }
  std::uint32_t uint32() { return static_cast<std::uint32_t>(unsigned_integer(4)); }
  std::int32_t int32() { return static_cast<std::int32_t>(uint32()); }
  std::int64_t int64() { return static_cast<std::int64_t>(unsigned_integer(8)); }
  float float32() { return std::bit_cast<float>(uint32()); }
  double float64() { return std::bit_cast<double>(unsigned_integer(8)); }
  double real() { return is_double_ ? float64() : float32(); }
  Vec3 vec3() { return {real(), real(), real()}; }
  Matrix3 matrix() { return {vec3(), vec3(), vec3()}; }
  std::vector<Vec3f> vectors(std::int64_t count);

  /// An XDR string: its length, then its padded bytes.
  std::string string();

  /// Reads a number of items that follow, each of at least `item_size` bytes. It is safe to allocate that many.
  int count(std::size_t item_size) {
    const int value = int32();
    expect(value, item_size);
    return value;
  }
  /// Throws unless `count` is not negative and that many items of `item_size` bytes are left.
  void expect(std::int64_t count, std::size_t item_size) const;
  void skip(std::int64_t count, std::size_t item_size) {
    expect(count, item_size);
    position_ += static_cast<std::size_t>(count) * item_size;
  }

  /// Throws "FILE is damaged: PROBLEM (in SECTION, at byte N)".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  [[noreturn]] void fail_truncated() const;

  std::span<const unsigned char> bytes_;
  std::string file_name_;
  std::string section_ = "the header";
  std::uint64_t file_offset_;
  std::size_t position_ = 0;
  bool is_double_ = false;
};

}  // namespace octomd
