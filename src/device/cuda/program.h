#pragma once

#include "device/cuda/compiler.h"
#include "device/cuda/driver.h"
#include "device/jit/jit_device.h"

namespace octomd::cuda {

std::unique_ptr<Program> load_program(const Queue& queue, Cubin cubin);

/// A task as the driver takes it. It points into the task.
class Launch {
 public:
  explicit Launch(const Task& task);

  KernelNodeParameters parameters();
  void enqueue(Stream* stream);

 private:
  const Task* task_;
  std::vector<void*> arguments_;
};

}  // namespace octomd::cuda
