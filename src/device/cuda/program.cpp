#include "device/cuda/program.h"

#include <mutex>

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

/// Machine code on a GPU. Simulations that share the GPU use one copy, or they would evict each other from its cache of
/// instructions.
class LoadedCode {
 public:
  explicit LoadedCode(const std::string& image)
      : module_(create("load a kernel", driver().module_load, image.data())) {}

  static std::shared_ptr<LoadedCode> shared(Context* context, const std::string& image) {
    static std::mutex mutex;
    static std::map<std::pair<Context*, std::string>, std::weak_ptr<LoadedCode>> loaded;
    const std::scoped_lock lock(mutex);
    std::erase_if(loaded, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<LoadedCode>& known = loaded[{context, image}];
    std::shared_ptr<LoadedCode> code = known.lock();
    if (!code) known = code = std::make_shared<LoadedCode>(image);
    return code;
  }

  Function* function(const KernelSpec& spec) {
    const std::scoped_lock lock(mutex_);
    Function* function = nullptr;
    check(driver().module_function(&function, module_.get(), spec.name.c_str()), "find a kernel");
    const auto [limit, is_new] = dynamic_limits_.try_emplace(function, 0);
    if (is_new) {
      check(driver().function_set(function, FunctionAttribute::preferred_carveout, shared_memory_percent),
            "set a carve-out");
    }
    // Specs that differ only in their local memory share a function, so its limit must never fall.
    if (spec.large_local_bytes > limit->second) {
      check(driver().function_set(function, FunctionAttribute::max_dynamic_shared_bytes, spec.large_local_bytes),
            text("give {} {} bytes of shared memory", spec.name, spec.large_local_bytes).c_str());
      limit->second = spec.large_local_bytes;
    }
    return function;
  }

 private:
  std::mutex mutex_;
  Owned<Module> module_;
  std::map<Function*, int> dynamic_limits_;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(Context* context, Cubin cubin)
      : cubin_(std::move(cubin)), code_(LoadedCode::shared(context, cubin_.image)) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    auto entry = std::make_unique<CudaEntry>();
    entry->parameters = cubin_.parameters_of(spec);
    entry->function = code_->function(spec);
    return entry;
  }

 private:
  Cubin cubin_;
  std::shared_ptr<LoadedCode> code_;
};

const void* value_of(const Argument& argument) {
  static constexpr Address null = 0;
  if (argument.access == Access::value) return argument.value.data();
  return argument.memory ? &CudaMemory::address_of(*argument.memory) : &null;
}

}  // namespace

std::unique_ptr<Program> load_program(const Queue& queue, Cubin cubin) {
  queue.enter();
  return std::make_unique<CudaProgram>(queue.context(), std::move(cubin));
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
