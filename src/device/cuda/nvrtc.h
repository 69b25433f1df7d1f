#pragma once

#include <vector>

#include "device/gpu/rtc.h"

namespace octomd::cuda {

/// Loads an NVRTC that compiles for the architecture, of the first of these major versions that has one.
gpu::Rtc load_nvrtc(int architecture, const std::vector<int>& major_versions);

}  // namespace octomd::cuda
