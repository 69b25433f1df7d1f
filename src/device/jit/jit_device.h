#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "device/device.h"
#include "device/spec_order.h"

namespace octomd {

/// A kernel function that is loaded and ready to launch. Each back end derives its own.
class Entry {
 public:
  virtual ~Entry() = default;
  /// Throws unless the task's arguments fit the function.
  virtual void check(const Task& task) = 0;
};

/// One build of a kernel file.
class Program {
 public:
  virtual ~Program() = default;
  virtual std::unique_ptr<Entry> entry(const KernelSpec& spec) = 0;
};

/// What the back ends that compile at run time share: each distinct build is made once, when it is first needed.
class JitDevice : public Device {
 public:
  Kernel& kernel(const KernelSpec& spec) final;
  void make_reproducible() final { set_summation(Summation::exact); }

  /// Any thread may ask.
  bool is_building() const { return builders_ > 0; }

  /// Only for a task that has been through `resolve`.
  static Entry& entry_of(const Task& task) { return *static_cast<JitKernel*>(task.kernel)->entry; }

 protected:
  /// Builds what the plan still lacks, and checks its arguments.
  void resolve(const Plan& plan);
  /// Called on several threads at once.
  virtual std::unique_ptr<Program> build(const KernelSpec& spec) const = 0;
  /// For a destructor that is about to close the context which the programs live in.
  void unload_programs();

 private:
  struct JitKernel : Kernel {
    using Kernel::Kernel;
    std::unique_ptr<Entry> entry;
  };

  void build_programs(const Plan& plan);

  std::map<KernelSpec, std::unique_ptr<Program>, BuildOrder> programs_;
  std::map<KernelSpec, JitKernel, KernelOrder> kernels_;
  std::atomic<int> builders_ = 0;
};

}  // namespace octomd
