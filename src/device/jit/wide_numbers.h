#pragma once

#include <string>

namespace octomd {

/// What a device does with 64 bits by itself. The dialect makes up for the rest.
struct WideNumbers {
  bool has_doubles = true, has_atomics = true;

  /// Without what OCTOMD_DEVICE_LACKS lists.
  WideNumbers masked() const;
  /// For a compiler that is derived from clang.
  std::string flags() const;
};

}  // namespace octomd
