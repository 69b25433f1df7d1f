#include "device/cuda/program.h"

#include "device/cuda/memory.h"

namespace octomd::cuda {
namespace {

/// Kernels share a multiprocessor only if they agree on how its cache is split. One that needs more still gets it.
constexpr int shared_memory_percent = 50;

struct CudaEntry final : Entry {
  void check(const Task& task) override { check_arguments(task, parameters); }

  Function* function = nullptr;
  std::vector<Parameter> parameters;
};

class CudaProgram final : public Program {
 public:
  explicit CudaProgram(Cubin cubin)
      : cubin_(std::move(cubin)), module_(create("load a kernel", driver().module_load, cubin_.image.data())) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    auto entry = std::make_unique<CudaEntry>();
    entry->parameters = cubin_.parameters_of(spec);
    check(driver().module_function(&entry->function, module_.get(), spec.name.c_str()), "find a kernel");

    // Specs that differ only in their local memory share a function, so its limit must never fall.
    int& limit = dynamic_limits_[entry->function];
    if (spec.large_local_bytes > limit) {
      check(driver().function_set(entry->function, FunctionAttribute::max_dynamic_shared_bytes, spec.large_local_bytes),
            text("give {} {} bytes of shared memory", spec.name, spec.large_local_bytes).c_str());
      limit = spec.large_local_bytes;
    }
    check(driver().function_set(entry->function, FunctionAttribute::preferred_carveout, shared_memory_percent),
          "set a carve-out");
    return entry;
  }

 private:
  Cubin cubin_;
  Owned<Module> module_;
  std::map<Function*, int> dynamic_limits_;
};

const void* value_of(const Argument& argument) {
  static constexpr Address null = 0;
  if (argument.access == Access::value) return argument.value.data();
  return argument.memory ? &CudaMemory::address_of(*argument.memory) : &null;
}

}  // namespace

std::unique_ptr<Program> load_program(const Queue& queue, Cubin cubin) {
  queue.enter();
  return std::make_unique<CudaProgram>(std::move(cubin));
}

Launch::Launch(const Task& task) : task_(&task) {
  arguments_.reserve(task.arguments.size());
  // The driver only reads through these.
  for (const Argument& argument : task.arguments) arguments_.push_back(const_cast<void*>(value_of(argument)));
}

KernelNodeParameters Launch::parameters() {
  const KernelSpec& spec = task_->kernel->spec();
  return {.function = static_cast<CudaEntry&>(JitDevice::entry_of(*task_)).function,
          .grid = {static_cast<unsigned>(task_->groups), 1, 1},
          .block = {static_cast<unsigned>(spec.group_size), 1, 1},
          .shared_bytes = static_cast<unsigned>(spec.large_local_bytes),
          .arguments = arguments_.data()};
}

void Launch::enqueue(Stream* stream) {
  const KernelNodeParameters p = parameters();
  const Status status =
      driver().launch(p.function, p.grid[0], 1, 1, p.block[0], 1, 1, p.shared_bytes, stream, p.arguments, nullptr);
  if (status != success) check(status, text("launch {}", task_->kernel->spec().name).c_str());
}

}  // namespace octomd::cuda
