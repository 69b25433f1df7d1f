#pragma once

#include <memory>
#include <utility>

#include "device/device.h"

namespace octomd {

/// A plan that is built when it is first needed, and then kept.
class Routine {
 public:
  /// Queues the tasks that `add_tasks(plan)` adds. It must add the same on every call, until reset().
  template <typename AddTasks>
  void run(Device& device, AddTasks add_tasks) {
    if (!executable_) {
      Plan plan;
      add_tasks(plan);
      executable_ = device.prepare(std::move(plan));
    }
    executable_->run();
  }

  /// The device must have finished it.
  void reset() { executable_.reset(); }

 private:
  std::unique_ptr<Executable> executable_;
};

}  // namespace octomd
