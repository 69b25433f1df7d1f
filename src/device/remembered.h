#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "device/device.h"

namespace octomd {

/// The answer to a question about a device, such as which of two kernels is faster on it. `find_out` is called only if
/// the disk cache has none for this device, toolchain and kernel text. If it throws, nothing is kept.
std::string remembered(const Device& device, std::string_view question, const std::function<std::string()>& find_out);

/// The name under which that answer is in the disk cache.
std::string answer_recipe(const Device& device, std::string_view question);

}  // namespace octomd
