#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "model/frame.h"

namespace octomd {

struct EdrFrame {
  std::int64_t step = 0;
  double time = 0;
  std::vector<double> values;  ///< For each term.
};

/// Reads an .edr file of either precision, frame by frame. Damage is an input Error.
class EdrReader {
 public:
  explicit EdrReader(const std::filesystem::path& path);

  /// Without values.
  const std::vector<Observable>& terms() const { return terms_; }

  /// The next frame that has values, unless the file ends.
  std::optional<EdrFrame> next();

 private:
  XdrReader take(std::uint64_t size);
  std::string read_word();
  std::uint64_t read_block_layouts(std::uint32_t count);
  EdrFrame read_frame();

  InputFile file_;
  std::vector<Observable> terms_;
  const char* section_ = "the header";
};

}  // namespace octomd
