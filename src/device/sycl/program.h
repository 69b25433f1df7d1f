#pragma once

#include <memory>

#include "device/jit/jit_device.h"
#include "device/sycl/api.h"

namespace octomd::sycl {

/// Compiles the spec's file, or loads it from the disk cache. The flags must be part of the device's toolchain.
std::unique_ptr<Program> build_program(sycl_plugin::Object* queue, const DeviceProperties& device,
                                       const KernelSpec& spec, const std::string& flags);

/// Queues a task that has been resolved. With `seconds`, it waits and times it.
void launch(sycl_plugin::Object* queue, const Task& task, double* seconds = nullptr);

}  // namespace octomd::sycl
