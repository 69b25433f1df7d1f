#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xdr_reader.h"

namespace octomd {

/// A file that is read piece by piece, since a trajectory may be larger than memory.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::uint64_t remaining() const { return size_ - position_; }

  /// A reader of the next `size` bytes, or of all that are left, so that it reports a truncation itself.
  /// It is valid until the next call.
  XdrReader next_bytes(std::uint64_t size, std::string section);

  /// The next line without its end, be that LF or CR LF. It is valid until the next call.
  std::optional<std::string_view> next_line();
  std::int64_t line_number() const { return line_number_; }

 private:
  std::string name_;
  std::ifstream stream_;
  std::uint64_t size_ = 0, position_ = 0;
  std::int64_t line_number_ = 0;
  std::vector<unsigned char> bytes_;
  std::string line_;
};

}  // namespace octomd
