#pragma once

#include <cstdlib>
#include <string>

namespace octomd {

/// A launch shape that the variable OCTOMD_PME_<name> overrides while the kernels are being tuned.
inline int trial(const std::string& name, int otherwise) {
  const char* value = std::getenv(("OCTOMD_PME_" + name).c_str());
  return value != nullptr ? std::stoi(value) : otherwise;
}

}  // namespace octomd
