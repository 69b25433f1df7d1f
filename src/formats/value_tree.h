#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tpr/stream.h"
#include "formats/xdr_writer.h"

// GROMACS's trees of keys and values, which hold the modules' settings in a .tpr and some state in a .cpt.
namespace octomd {

/// A tree as it was read, by paths such as "/applied-forces/electric-field/x/E0". An array's elements share its path.
class ValueTree {
 public:
  ValueTree() = default;
  explicit ValueTree(tpr::Stream& in) { read_object(in, "", 0); }

  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> words;

 private:
  void read_object(tpr::Stream& in, const std::string& path, int depth);
  void read_value(tpr::Stream& in, const std::string& path, int depth);
};

/// Collects the entries of an object of a tree, in XDR. GROMACS asserts that each has the very type that it expects.
class TreeWriter {
 public:
  TreeWriter& flag(std::string_view key, bool value);
  TreeWriter& int32(std::string_view key, std::int32_t value);
  TreeWriter& int64(std::string_view key, std::int64_t value);
  TreeWriter& float32(std::string_view key, double value);
  TreeWriter& float64(std::string_view key, double value);
  TreeWriter& integers(std::string_view key, std::span<const double> values);
  TreeWriter& floats(std::string_view key, std::span<const double> values);
  TreeWriter& doubles(std::string_view key, std::span<const double> values);
  TreeWriter& matrix(std::string_view key, const Matrix3& value);
  TreeWriter& vectors(std::string_view key, std::span<const Vec3f> values);
  TreeWriter& object(std::string_view key, TreeWriter& entries);

  /// Moves the entries to `out`, after their number.
  void write_to(XdrWriter& out);

 private:
  XdrWriter& start(std::string_view key, char type);

  XdrWriter out_;
  int count_ = 0;
};

}  // namespace octomd
