#include "formats/xdr_writer.h"

#include <endian.h>

#include <cstring>

namespace octomd {
namespace {

char* store(char* to, std::uint32_t value) {
  const std::uint32_t big_endian = htobe32(value);
  std::memcpy(to, &big_endian, sizeof big_endian);
  return to + sizeof big_endian;
}

char* extend(std::string& bytes, std::size_t size) {
  bytes.resize(bytes.size() + size);
  return bytes.data() + bytes.size() - size;
}

}  // namespace

void XdrWriter::int32(std::int32_t value) { store(extend(bytes_, sizeof value), static_cast<std::uint32_t>(value)); }

void XdrWriter::int64(std::int64_t value) {
  int32(static_cast<std::int32_t>(value >> 32));
  int32(static_cast<std::int32_t>(value));
}

void XdrWriter::matrix(const Matrix3& value) {
  for (const Vec3& row : value) {
    for (int axis = 0; axis < 3; ++axis) float32(row[axis]);
  }
}

void XdrWriter::vectors(std::span<const Vec3f> values) {
  char* to = extend(bytes_, values.size_bytes());
  for (const Vec3f& value : values) {
    for (const float component : {value.x, value.y, value.z}) to = store(to, std::bit_cast<std::uint32_t>(component));
  }
}

void XdrWriter::string(std::string_view value) {
  int32(static_cast<std::int32_t>(value.size()));
  bytes_ += value;
  bytes_.append(-value.size() % 4, '\0');
}

}  // namespace octomd
