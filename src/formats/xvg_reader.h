#pragma once

#include <filesystem>
#include <vector>

namespace octomd {

/// The rows of numbers in an .xvg file. Throws an input Error, with the line, unless they are finite and of one length.
std::vector<std::vector<double>> read_xvg_rows(const std::filesystem::path& path);

}  // namespace octomd
