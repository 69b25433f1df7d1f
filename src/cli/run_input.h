#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/tpr.h"

namespace octomd {

/// Reads a .tpr. One Error lists all that cannot be run: the file's settings, and `unsupported_flags`.
TprFile read_supported_input(const std::filesystem::path& path, std::vector<std::string> unsupported_flags = {});

}  // namespace octomd
