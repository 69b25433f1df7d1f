#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/energy_sums.h"
#include "model/frame.h"

namespace octomd {

struct EdrArray {
  enum class Type : std::uint8_t { int32, float32, float64 };
  Type type{};
  std::vector<double> values;
};

/// Data of a frame besides its terms. The id says what the arrays mean.
struct EdrBlock {
  int id = 0;
  std::vector<EdrArray> arrays;
};

/// The start of an .edr file: the names and units of its terms.
std::string encode_edr_header(std::span<const Observable> terms);

/// One frame, in single precision, with the sums over the steps since the frame before.
std::string encode_edr_frame(std::int64_t step, double time, double time_step, std::span<const double> values,
                             const EnergySums& sums, std::span<const EdrBlock> blocks = {});

}  // namespace octomd
