#pragma once

#include "device/cuda/compiler.h"
#include "device/jit/jit_device.h"

namespace octomd::cuda {

/// Into the current context, which is that of the GPU with this handle.
std::unique_ptr<Program> load_program(int device, Cubin cubin);

}  // namespace octomd::cuda
