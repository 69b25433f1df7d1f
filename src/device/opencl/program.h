#pragma once

#include <memory>
#include <optional>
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
  /// Either event may be null.
  void enqueue(cl_command_queue queue, const Task& task, cl_event awaited, cl_event* event);

 private:
  /// What the driver was last given. Most launches of a kernel repeat it.
  struct HeldArgument {
    bool equals(const Argument& argument) const;

    std::weak_ptr<Memory> memory;
    std::vector<std::byte> value;
  };

  void set_arguments(const Task& task);

  Owned<cl_kernel> kernel_;
  std::vector<Parameter> parameters_, cuda_parameters_;
  std::vector<std::optional<HeldArgument>> held_;
};

/// Compiles the spec's file, or loads it from the disk cache. The target must outlive it.
std::unique_ptr<Program> build_program(cl_context context, const Target& target, const KernelSpec& spec);

}  // namespace octomd::opencl
