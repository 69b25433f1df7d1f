#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/device.h"

// How the back ends without graphs overlap tasks: on two queues, each of which runs in order. Every wait between them
// costs the host more than a launch, so there are no more than two.
namespace octomd {

/// Waits for a signal of the other queue, runs a task and gives a signal, in that order. Each of the three may be
/// absent.
struct LaneCommand {
  bool is_aside = false;  ///< Whether it goes to the side queue, or to the device's main one.
  std::optional<int> awaits;
  const Task* task = nullptr;
  std::optional<int> signals;
};

/// Commands that have the effect of running the tasks in order on the main queue. Urgent tasks go aside.
struct LaneSchedule {
  /// It points into the tasks.
  LaneSchedule(std::span<const Task> tasks, bool has_side_queue);

  std::vector<LaneCommand> commands;
  int signal_count = 0;
};

/// Whether tasks that take so long on one queue keep the device busy while the host queues them on two.
bool gains_from_overlap(const LaneSchedule& overlapped, double seconds);

/// Times its second run, the first being slowed by the driver, and from then on overlaps tasks if that gains.
/// OCTOMD_OVERLAP decides it in advance.
class LanedExecutable : public Executable {
 public:
  /// The plan must be resolved.
  LanedExecutable(Device& device, Plan plan);

  void run() final;

 protected:
  int most_signals() const { return overlapped_.signal_count; }

 private:
  virtual void enqueue(const LaneSchedule& schedule) = 0;

  Device* device_;
  Plan plan_;
  LaneSchedule in_order_, overlapped_;
  std::optional<bool> overlaps_;
  bool has_run_ = false;
};

}  // namespace octomd
