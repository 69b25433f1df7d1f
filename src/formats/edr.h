#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "formats/energy_sums.h"
#include "model/frame.h"

namespace octomd {

/// The start of an .edr file: the names and units of its terms.
std::string encode_edr_header(std::span<const Observable> terms);

/// One frame, in single precision, with the sums over the steps since the frame before.
std::string encode_edr_frame(std::int64_t step, double time, double time_step, std::span<const double> values,
                             const EnergySums& sums);

/// The terms that an existing file has, without values.
std::vector<Observable> read_edr_header(const std::filesystem::path& path);

}  // namespace octomd
