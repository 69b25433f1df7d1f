#pragma once

#include <memory>
#include <vector>

#include "device/jit/jit_device.h"
#include "device/opencl/target.h"
#include "device/signature.h"

namespace octomd::opencl {

class OpenclEntry final : public Entry {
 public:
  /// Arguments must also fit `cuda_parameters`, if there are any.
  OpenclEntry(Owned<cl_kernel> kernel, std::vector<Parameter> cuda_parameters);

  void check(const Task& task) override;
  void enqueue(cl_command_queue queue, const Task& task, cl_event* event = nullptr);

 private:
  void set_arguments(const Task& task);

  Owned<cl_kernel> kernel_;
  std::vector<Parameter> parameters_, cuda_parameters_;
};

/// Compiles the spec's file, or loads it from the disk cache.
std::unique_ptr<Program> build_program(cl_context context, const Target& target, const KernelSpec& spec);

}  // namespace octomd::opencl
