#include "device/watchdog.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "device/jit/jit_device.h"

namespace octomd {
namespace {

constexpr int ticks_per_second = 20;
constexpr int patience_with_compilers = 10;

/// A CPU runtime may put off compiling until a kernel's first launch.
int seconds_allowed(const DeviceProperties& device) {
  constexpr int a_day = 86'400;
  return environment_integer("OCTOMD_SELF_CHECK_SECONDS", 1, a_day).value_or(device.is_gpu ? 60 : 180);
}

void abandon(std::unique_ptr<Device>& device, std::thread& worker) {
  std::ignore = device.release();
  worker.detach();
  // The driver's own exit handlers would wait for its work, or take away what the thread is using.
  on_exit(
      [](int status, void* /*unused*/) {
        std::ignore = std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

}  // namespace

std::string run_watched(std::unique_ptr<Device>& device, std::string (*trial)(Device&),
                        const std::function<bool()>& should_stop) {
  const int seconds = seconds_allowed(device->properties());
  const auto* compiling = dynamic_cast<const JitDevice*>(device.get());
  std::packaged_task<std::string(Device&)> task(trial);
  std::future<std::string> fault = task.get_future();
  std::thread worker(std::move(task), std::ref(*device));

  // Ticks are counted, since a clock would run on while the job is suspended.
  constexpr std::chrono::milliseconds tick(1000 / ticks_per_second);
  for (int running = 0, building = 0; fault.wait_for(tick) != std::future_status::ready;) {
    if (should_stop && should_stop()) {
      abandon(device, worker);
      throw Error(ErrorKind::usage, "a signal stopped the run before its first step, during the device's self-check");
    }
    const bool is_building = compiling != nullptr && compiling->is_building();
    const int limit = is_building ? patience_with_compilers * seconds : seconds;
    if (++(is_building ? building : running) > limit * ticks_per_second) {
      abandon(device, worker);
      return text("its {} does not finish within {} s", is_building ? "compiler" : "work", limit);
    }
  }
  worker.join();
  return fault.get();
}

}  // namespace octomd
