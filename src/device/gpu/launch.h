#pragma once

#include <vector>

#include "device/gpu/driver.h"
#include "device/jit/jit_device.h"
#include "device/signature.h"

namespace octomd::gpu {

struct GpuEntry final : Entry {
  void check(const Task& task) override { check_arguments(task, parameters); }

  Function* function = nullptr;
  std::vector<Parameter> parameters;
};

/// A resolved task as the driver takes it. It points into the task.
struct Launch {
  explicit Launch(const Task& task);

  void enqueue(const Driver& driver, Stream* stream);

  const KernelSpec* spec;
  Function* function;
  unsigned groups, group_size, shared_bytes;
  std::vector<void*> arguments;
};

}  // namespace octomd::gpu
