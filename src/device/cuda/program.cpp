#include "device/cuda/program.h"

#include <mutex>

#include "base/text.h"
#include "device/cuda/driver.h"
#include "device/cuda/generation.h"
#include "device/gpu/launch.h"

namespace octomd::cuda {
namespace {

/// Machine code on a GPU. Simulations that share the GPU use one copy, or they would evict each other from its cache of
/// instructions.
class LoadedCode {
 public:
  explicit LoadedCode(const std::string& image) : module_(driver().load(image)) {}

  static std::shared_ptr<LoadedCode> shared(int device, const std::string& image) {
    static std::mutex mutex;
    static std::map<std::pair<int, std::string>, std::weak_ptr<LoadedCode>> loaded;
    const std::scoped_lock lock(mutex);
    std::erase_if(loaded, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<LoadedCode>& known = loaded[{device, image}];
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
  Owned<gpu::Module> module_;
  std::map<Function*, int> dynamic_limits_;
};

class CudaProgram final : public Program {
 public:
  CudaProgram(int device, Cubin cubin) : cubin_(std::move(cubin)), code_(LoadedCode::shared(device, cubin_.image)) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    auto entry = std::make_unique<gpu::GpuEntry>();
    entry->parameters = cubin_.parameters_of(spec);
    entry->function = code_->function(spec);
    return entry;
  }

 private:
  Cubin cubin_;
  std::shared_ptr<LoadedCode> code_;
};

}  // namespace

std::unique_ptr<Program> load_program(int device, Cubin cubin) {
  return std::make_unique<CudaProgram>(device, std::move(cubin));
}

}  // namespace octomd::cuda
