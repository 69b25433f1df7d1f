#include "device/lanes.h"

#include <algorithm>
#include <array>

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

// On a CPU each kernel fills the cores anyway.
bool overlaps_tasks(const DeviceProperties& device) {
  return environment_integer("OCTOMD_OVERLAP", 0, 1).value_or(device.is_gpu) == 1;
}

}  // namespace octomd
