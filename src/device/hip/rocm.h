#pragma once

#include <string>

#include "base/shared_library.h"

namespace octomd::hip {

/// Loads the library of ROCm that has this name, such as "hiprtc". `what` goes into errors.
SharedLibrary load_from_rocm(const std::string& name, std::string what);

}  // namespace octomd::hip
