#include "device/cpu/cpu_kernel.h"

#include <utility>

#include "base/text.h"
#include "device/cpu/compiled_file.h"
#include "device/source_file.h"

namespace octomd::cpu {
namespace {

/// An option that is not set is zero: the file may name it only in a macro that it does not use.
OptionValue bind(const CompiledOption& option, const KernelSpec& spec) {
  const auto found = spec.options.values().find(option.name);
  if (found == spec.options.values().end()) return {};
  const KernelOptions::Value& value = found->second;
  if (option.is_float) return {.as_float = std::visit([](auto number) { return static_cast<float>(number); }, value)};

  const auto* integer = std::get_if<std::int64_t>(&value);
  if (integer != nullptr && std::in_range<int>(*integer)) return {.as_int = static_cast<int>(*integer)};
  throw Error(ErrorKind::device, text("the value of {} for {} is not an int", option.name, spec.file),
              text("if it is a float, write FLOAT_OPTIONS({}) in the file that uses it", option.name));
}

}  // namespace

CpuKernel::CpuKernel(KernelSpec kernel_spec, const ParameterType* types, int count, Body kernel_body)
    : Kernel(std::move(kernel_spec)), body(std::move(kernel_body)) {
  using enum Parameter::Kind;
  for (int i = 0; i < count; ++i) {
    const ParameterType type = types[i];
    parameters.push_back({.kind = !type.is_pointer ? value
                                  : type.is_const  ? const_pointer
                                                   : pointer,
                          .bytes = type.bytes});
  }
}

std::unique_ptr<CpuKernel> find_compiled_kernel(const KernelSpec& spec) {
  const CompiledFile* file = find_source_file(spec.file).compiled;
  const CompiledKernel* kernel = file != nullptr ? file->kernels : nullptr;
  while (kernel != nullptr && kernel->name != nullptr && kernel->name != spec.name) ++kernel;
  if (kernel == nullptr || kernel->name == nullptr) {
    throw Error(ErrorKind::device, text("{} has no kernel {}", spec.file, spec.name));
  }

  std::vector<OptionValue> options;
  for (const CompiledOption* option = file->options; option->name != nullptr; ++option) {
    options.push_back(bind(*option, spec));
  }
  return std::make_unique<CpuKernel>(
      spec, kernel->parameters, kernel->parameter_count,
      [run = kernel->run, options](const Work& work, void* const* arguments) { run(work, options.data(), arguments); });
}

}  // namespace octomd::cpu
