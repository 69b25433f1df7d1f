#pragma once

#include <filesystem>

#include "model/run_params.h"

namespace octomd::awh {

/// Gives each bias with `user-data` its first profile and its target. With several biases, the number of each, from 0,
/// goes before the extension. Throws an input Error unless a file has a whole grid that spans the bias's.
void read_user_data(const std::filesystem::path& path, RunParams& params);

}  // namespace octomd::awh
