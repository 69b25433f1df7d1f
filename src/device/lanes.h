#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/device.h"

// How the back ends without graphs overlap tasks: on two queues, each of which runs in order. Every wait between them
// costs the host about as much as a launch, so there are no more than two.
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

/// Whether a device should have a side queue. OCTOMD_OVERLAP overrules it.
bool overlaps_tasks(const DeviceProperties& device);

}  // namespace octomd
