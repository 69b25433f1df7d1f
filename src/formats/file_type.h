#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace octomd {

/// The extension in lower case, with its dot. As in GROMACS, it gives a file's format in any letter case.
inline std::string file_type(const std::filesystem::path& path) {
  std::string type = path.extension();
  std::ranges::transform(type, type.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return type;
}

}  // namespace octomd
