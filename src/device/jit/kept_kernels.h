#pragma once

#include <initializer_list>
#include <string_view>

#include "device/kernel.h"

namespace octomd {

/// Whether OCTOMD_KEEP_KERNELS asks for each build's source and log. The disk cache must then not be read.
bool keeps_kernels();

struct KeptFile {
  std::string_view suffix, bytes;
};

/// Writes the files of one build, if they are asked for. The first is its source.
void keep_kernel_files(const KernelSpec& spec, std::string_view target, std::initializer_list<KeptFile> files);

}  // namespace octomd
