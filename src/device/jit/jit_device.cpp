#include "device/jit/jit_device.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

/// Devices of one process that want the same build take turns, so that all but the first find it in the disk cache.
std::mutex& turn_to_build(const std::string& device, const KernelSpec& spec) {
  static std::mutex mutex;
  static std::map<std::string, std::map<KernelSpec, std::mutex, BuildOrder>> turns;
  const std::scoped_lock lock(mutex);
  return turns[device][spec];
}

}  // namespace

Kernel& JitDevice::kernel(const KernelSpec& spec) {
  const DeviceProperties& limits = properties();
  if (spec.group_size < 1 || spec.group_size > limits.max_group_size) {
    throw Error(ErrorKind::device, text("{} in {} asks for groups of {}, but {} allows 1 to {}", spec.name, spec.file,
                                        spec.group_size, limits.name, limits.max_group_size));
  }
  if (spec.large_local_bytes > limits.large_local_bytes) {
    throw Error(ErrorKind::device, text("{} in {} asks for {} bytes of local memory, but {} has {}", spec.name,
                                        spec.file, spec.large_local_bytes, limits.name, limits.large_local_bytes));
  }
  return kernels_.try_emplace(spec, spec).first->second;
}

void JitDevice::resolve(const Plan& plan) {
  build_programs(plan);
  for (const Task& task : plan.tasks()) {
    auto& kernel = *static_cast<JitKernel*>(task.kernel);
    if (!kernel.entry) kernel.entry = programs_.at(kernel.spec())->entry(kernel.spec());
    kernel.entry->check(task);
  }
}

void JitDevice::build_programs(const Plan& plan) {
  for (const Task& task : plan.tasks()) {
    if (!static_cast<JitKernel*>(task.kernel)->entry) programs_.try_emplace(task.kernel->spec());
  }
  std::vector<decltype(programs_)::value_type*> missing;
  for (auto& program : programs_) {
    if (!program.second) missing.push_back(&program);
  }

  std::vector<std::exception_ptr> failures(missing.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    ++builders_;
    for (std::size_t i = next++; i < missing.size(); i = next++) {
      try {
        KernelSpec spec = missing[i]->first;
        if (is_reproducible()) spec.options.set("EXACT_SUMS", 1);
        const std::scoped_lock turn(turn_to_build(properties().name, spec));
        missing[i]->second = build(spec);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
    --builders_;
  };
  {
    std::vector<std::jthread> helpers;
    const std::size_t threads = std::min<std::size_t>(missing.size(), std::thread::hardware_concurrency());
    for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
    work();
  }

  std::erase_if(programs_, [](const auto& program) { return !program.second; });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void JitDevice::unload_programs() {
  kernels_.clear();
  programs_.clear();
}

}  // namespace octomd
