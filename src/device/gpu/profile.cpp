#include "device/gpu/profile.h"

#include <chrono>
#include <span>
#include <thread>

#include "device/gpu/launch.h"

namespace octomd::gpu {
namespace {

constexpr std::size_t tasks_per_burst = 100;

// The stream is held while a burst is queued, or short kernels would show how fast the host launches.
void hold_stream(void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(3)); }

void time_burst(const Queue& queue, std::span<const Task> tasks, const Task& idle, std::vector<double>& seconds) {
  const Driver& driver = queue.enter();
  Stream* stream = queue.stream();
  std::vector<Owned<StreamEvent>> events(tasks.size() + 1);
  for (auto& event : events) event = driver.new_event(event_timed);

  driver.check(driver.launch_on_host(stream, hold_stream, nullptr), "hold its stream");
  for (std::size_t i = 0; i <= tasks.size(); ++i) {
    Launch(i == 0 ? idle : tasks[i - 1]).enqueue(driver, stream);
    driver.check(driver.event_record(events[i].get(), stream), "record an event");
  }
  driver.check(driver.event_wait(events.back().get()), "finish its work");

  for (std::size_t i = 0; i < tasks.size(); ++i) {
    float milliseconds = 0;
    driver.check(driver.event_milliseconds(&milliseconds, events[i].get(), events[i + 1].get()), "time a kernel");
    seconds.push_back(1e-3 * milliseconds);
  }
}

}  // namespace

std::vector<double> time_tasks(const Queue& queue, const std::vector<Task>& tasks, const Task& idle) {
  std::vector<double> idle_seconds;
  time_burst(queue, std::vector(15, idle), idle, idle_seconds);
  const double overhead = std::ranges::min(idle_seconds);

  std::vector<double> seconds;
  for (std::size_t first = 0; first < tasks.size(); first += tasks_per_burst) {
    const std::size_t count = std::min(tasks_per_burst, tasks.size() - first);
    time_burst(queue, std::span(tasks).subspan(first, count), idle, seconds);
  }
  for (double& value : seconds) value = std::max(0.0, value - overhead);
  return seconds;
}

}  // namespace octomd::gpu
