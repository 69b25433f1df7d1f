#include "device/lanes.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "device/dependencies.h"
#include "device/environment.h"

namespace octomd {

LaneSchedule::LaneSchedule(std::span<const Task> tasks, bool has_side_queue) {
  for (const Task& task : tasks) commands.push_back({.task = &task});
  const auto urgent = std::ranges::count(tasks, Priority::urgent, &Task::priority);
  if (!has_side_queue || urgent == 0 || urgent == std::ssize(tasks)) return;

  // Command 0 stands for all that was queued before, so task i is command i + 1.
  commands.insert(commands.begin(), LaneCommand());
  std::array<int, 2> awaited = {0, -1};  // The latest command of the other queue that each has waited for.
  const auto wait = [&](LaneCommand& command, int other) {
    if (other <= awaited[command.is_aside]) return;
    awaited[command.is_aside] = other;
    command.awaits = commands[other].signals = signal_count++;
  };

  int last_aside = 0;
  const std::vector<std::vector<int>> parents = find_parents(tasks);
  for (int i = 0; i < std::ssize(tasks); ++i) {
    LaneCommand& command = commands[i + 1];
    command.is_aside = tasks[i].priority == Priority::urgent;
    if (command.is_aside) last_aside = i + 1;
    const auto latest =
        std::ranges::find_if(parents[i], [&](int parent) { return commands[parent + 1].is_aside != command.is_aside; });
    wait(command, latest != parents[i].end() ? *latest + 1 : 0);
  }

  LaneCommand join;
  wait(join, last_aside);
  if (join.awaits) commands.push_back(join);
  if (!commands.front().signals) commands.erase(commands.begin());
}

// The costs are those of NVIDIA's OpenCL, the one driver on which they have been timed.
bool gains_from_overlap(const LaneSchedule& overlapped, double seconds) {
  constexpr double seconds_to_launch = 8e-6, seconds_to_signal = 25e-6;
  const auto commands = static_cast<double>(overlapped.commands.size());
  return seconds > seconds_to_launch * commands + seconds_to_signal * overlapped.signal_count;
}

LanedExecutable::LanedExecutable(Device& device, Plan plan)
    : device_(&device), plan_(std::move(plan)), in_order_(plan_.tasks(), false), overlapped_(plan_.tasks(), true) {
  if (const auto chosen = environment_integer("OCTOMD_OVERLAP", 0, 1)) {
    overlaps_ = chosen == 1;
  } else if (!device.properties().is_gpu || overlapped_.signal_count == 0) {
    overlaps_ = false;  // On a CPU each kernel fills the cores anyway.
  }
}

void LanedExecutable::run() {
  if (overlaps_.has_value() || !std::exchange(has_run_, true)) {
    enqueue(overlaps_.value_or(false) ? overlapped_ : in_order_);
    return;
  }
  device_->finish();
  const auto start = std::chrono::steady_clock::now();
  enqueue(in_order_);
  device_->finish();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  overlaps_ = gains_from_overlap(overlapped_, taken.count());
}

}  // namespace octomd
