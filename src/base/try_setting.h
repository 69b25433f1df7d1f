#pragma once

#include <cstdlib>
#include <string>

namespace octomd {

/// A value under trial, from OCTOMD_TRY_name.
inline int try_setting(const std::string& name, int otherwise) {
  const char* value = std::getenv(("OCTOMD_TRY_" + name).c_str());
  return value != nullptr ? std::stoi(value) : otherwise;
}

}  // namespace octomd
