#include "formats/value_tree.h"

#include <array>
#include <utility>

namespace octomd {

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
void ValueTree::read_object(tpr::Stream& in, const std::string& path, int depth) {
  for (int count = in.count(9); count > 0; --count) read_value(in, path + "/" + in.name(), depth + 1);
}

void ValueTree::read_value(tpr::Stream& in, const std::string& path, int depth) {
  if (depth > 16 || path.size() > 1024) in.fail("a module's values are nested too deeply");
  switch (in.uint8()) {
    case 'O':
      return read_object(in, path, depth);
    case 'A':
      for (int count = in.count(2); count > 0; --count) read_value(in, path, depth + 1);
      return;
    case 's':
      words[path] = in.name();
      return;
    case 'b':
    case 'c':
    case 'u':
      return numbers[path].push_back(in.uint8());
    case 'i':
      return numbers[path].push_back(in.int32());
    case 'l':
      return numbers[path].push_back(static_cast<double>(in.int64()));
    case 'f':
      return numbers[path].push_back(in.float32());
    case 'd':
      return numbers[path].push_back(in.float64());
    default:
      in.fail("a module's value has an unknown type");
  }
}
// NOLINTEND(misc-no-recursion)

XdrWriter& TreeWriter::start(std::string_view key, char type) {
  ++count_;
  out_.int32(static_cast<std::int32_t>(key.size()) + 1);
  out_.string(key);
  out_.int32(type);
  return out_;
}

TreeWriter& TreeWriter::flag(std::string_view key, bool value) {
  start(key, 'b').int32(value ? 1 : 0);
  return *this;
}

TreeWriter& TreeWriter::int32(std::string_view key, std::int32_t value) {
  start(key, 'i').int32(value);
  return *this;
}

TreeWriter& TreeWriter::int64(std::string_view key, std::int64_t value) {
  start(key, 'l').int64(value);
  return *this;
}

TreeWriter& TreeWriter::float32(std::string_view key, double value) {
  start(key, 'f').float32(value);
  return *this;
}

TreeWriter& TreeWriter::float64(std::string_view key, double value) {
  start(key, 'd').float64(value);
  return *this;
}

TreeWriter& TreeWriter::integers(std::string_view key, std::span<const double> values) {
  start(key, 'A').int32(static_cast<std::int32_t>(values.size()));
  for (const double value : values) {
    out_.int32('i');
    out_.int32(static_cast<std::int32_t>(value));
  }
  return *this;
}

TreeWriter& TreeWriter::floats(std::string_view key, std::span<const double> values) {
  start(key, 'A').int32(static_cast<std::int32_t>(values.size()));
  for (const double value : values) {
    out_.int32('f');
    out_.float32(value);
  }
  return *this;
}

TreeWriter& TreeWriter::doubles(std::string_view key, std::span<const double> values) {
  start(key, 'A').int32(static_cast<std::int32_t>(values.size()));
  for (const double value : values) {
    out_.int32('d');
    out_.float64(value);
  }
  return *this;
}

TreeWriter& TreeWriter::matrix(std::string_view key, const Matrix3& value) {
  const auto& [a, b, c] = value;
  return floats(key, std::array{a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
}

TreeWriter& TreeWriter::vectors(std::string_view key, std::span<const Vec3f> values) {
  start(key, 'A').int32(static_cast<std::int32_t>(values.size()));
  for (const Vec3f value : values) {
    out_.int32('O');
    TreeWriter().floats("RVec", std::array<double, 3>{value.x, value.y, value.z}).write_to(out_);
  }
  return *this;
}

TreeWriter& TreeWriter::object(std::string_view key, TreeWriter& entries) {
  entries.write_to(start(key, 'O'));
  return *this;
}

void TreeWriter::write_to(XdrWriter& out) {
  out.int32(std::exchange(count_, 0));
  out.append(out_.take());
}

}  // namespace octomd
