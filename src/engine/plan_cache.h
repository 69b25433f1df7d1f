#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "device/device.h"
#include "domain/step.h"

namespace octomd {

/// The plans of the batches that have been used last. Output intervals that share no factor, or runs of odd lengths,
/// make many kinds of batch, so it is bounded by the steps that it holds.
class PlanCache {
 public:
  explicit PlanCache(Device& device) : device_(&device) {}

  /// It stays valid until the device has run it.
  Executable& get(const std::vector<StepKind>& kinds, const std::function<Plan()>& build);

  /// Waits for the device.
  void clear();

 private:
  struct Entry {
    std::unique_ptr<Executable> executable;
    std::int64_t last_use = 0;
  };

  Device* device_;
  std::map<std::vector<StepKind>, Entry> entries_;
  std::int64_t uses_ = 0, steps_ = 0;
};

}  // namespace octomd
