#pragma once

#include "device/cpu/call.h"
#include "device/cpu/work.h"

// A .kernel file that the build has compiled as the body of a class: its functions are members, and so are its options.
namespace octomd::cpu {

struct OptionValue {
  int as_int = 0;
  float as_float = 0;
};

struct CompiledOption {
  const char* name = nullptr;
  bool is_float = false;
};

struct CompiledKernel {
  const char* name = nullptr;
  const ParameterType* parameters = nullptr;
  int parameter_count = 0;
  void (*run)(const Work& work, const OptionValue* options, void* const* arguments) = nullptr;
};

/// Each list ends with an entry that has no name.
struct CompiledFile {
  const CompiledOption* options;
  const CompiledKernel* kernels;
};

/// The base of a file's class.
struct WorkItem {
  Work item_work;
  const OptionValue* item_options;
  int item_group;
};

template <auto Function, typename File, typename... Parameters>
constexpr CompiledKernel describe_kernel(const char* name, void (File::* /*unused*/)(Parameters...)) {
  const auto run = [](const Work& work, const OptionValue* options, void* const* arguments) {
    const auto run_groups = [&](Parameters... values) {
      File file{{work, options, work.first_group}};
      for (; file.item_group < file.item_work.end_group; ++file.item_group) (file.*Function)(values...);
    };
    Signature<Parameters...>::call(run_groups, arguments);
  };
  return {name, Signature<Parameters...>::types, Signature<Parameters...>::count, run};
}

}  // namespace octomd::cpu
