#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/box.h"

namespace octomd {

/// Collects big-endian values. Vectors and matrices are stored in single precision.
class XdrWriter {
 public:
  void int32(std::int32_t value);
  void int64(std::int64_t value);
  void float32(double value) { int32(std::bit_cast<std::int32_t>(static_cast<float>(value))); }
  void float64(double value) { int64(std::bit_cast<std::int64_t>(value)); }
  void matrix(const Matrix3& value);
  void vectors(std::span<const Vec3f> values);
  /// The length, the bytes, and padding to a multiple of four.
  void string(std::string_view value);
  /// What another writer has collected.
  void append(std::string_view encoded) { bytes_ += encoded; }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace octomd
