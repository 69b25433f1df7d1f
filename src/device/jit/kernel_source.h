#pragma once

#include <string>
#include <string_view>

#include "device/kernel.h"

namespace octomd {

/// A #define for each NAME=VALUE in OCTOMD_KERNEL_DEFINES.
std::string extra_definitions();

/// The whole text that a compiler sees: the spec's constants, the dialect (such as "cuda") and the kernel's file, with
/// includes expanded and #line marks that keep the compiler's messages true.
std::string kernel_source(const KernelSpec& spec, std::string_view dialect, int subgroup_width);

}  // namespace octomd
