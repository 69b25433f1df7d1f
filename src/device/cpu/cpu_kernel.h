#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "device/cpu/call.h"
#include "device/cpu/work.h"
#include "device/kernel.h"
#include "device/signature.h"

namespace octomd::cpu {

class CpuKernel final : public Kernel {
 public:
  using Body = std::function<void(const Work& work, void* const* arguments)>;

  CpuKernel(KernelSpec kernel_spec, const ParameterType* types, int count, Body kernel_body);

  std::vector<Parameter> parameters;
  Body body;
};

/// A kernel of a .kernel file, with the spec's options bound.
std::unique_ptr<CpuKernel> find_compiled_kernel(const KernelSpec& spec);

}  // namespace octomd::cpu
