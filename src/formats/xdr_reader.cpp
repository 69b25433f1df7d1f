#include "formats/xdr_reader.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

std::vector<unsigned char> read_file(const std::filesystem::path& path) {
  const auto unreadable = [&](std::error_code cause) {
    return Error(ErrorKind::input, text("cannot read {}: {}", path.string(), cause.message()));
  };
  std::error_code cause;
  const std::uintmax_t size = std::filesystem::file_size(path, cause);
  if (cause) throw unreadable(cause);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw unreadable({errno, std::generic_category()});
  std::vector<unsigned char> bytes(size);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    throw unreadable(std::make_error_code(std::errc::io_error));
  }
  return bytes;
}

std::span<const unsigned char> XdrReader::opaque(std::size_t size) {
  const auto data = bytes(size);
  bytes((4 - size % 4) % 4);
  return data;
}

std::vector<Vec3f> XdrReader::vectors(std::int64_t count) {
  expect(count, 3 * real_size());
  std::vector<Vec3f> values(static_cast<std::size_t>(count));
  for (Vec3f& value : values) value = narrow(vec3());
  return values;
}

std::string XdrReader::string() {
  const auto data = opaque(static_cast<std::size_t>(count(1)));
  return {data.begin(), data.end()};
}

void XdrReader::expect(std::int64_t count, std::size_t item_size) const {
  if (count < 0) fail(text("a count is {}", count));
  if (item_size == 0 || static_cast<std::uint64_t>(count) <= remaining() / item_size) return;
  throw Error(ErrorKind::input,
              text("{} is truncated or damaged: {} items of {} bytes should follow, but {} bytes are left "
                   "(in {}, at byte {})",
                   file_name_, count, item_size, remaining(), section_, file_offset_ + position_));
}

void XdrReader::fail(std::string_view problem) const {
  throw Error(ErrorKind::input,
              text("{} is damaged: {} (in {}, at byte {})", file_name_, problem, section_, file_offset_ + position_));
}

void XdrReader::fail_truncated() const {
  throw Error(ErrorKind::input, text("{} is truncated: it ends in {}, after {} bytes", file_name_, section_,
                                     file_offset_ + bytes_.size()));
}

}  // namespace octomd
