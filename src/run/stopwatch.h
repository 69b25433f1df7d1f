#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

#include "report/log.h"

namespace octomd {

/// Runs from the moment that it is made, at which the run is at `first_step`.
class Stopwatch {
 public:
  Stopwatch() = default;
  explicit Stopwatch(std::int64_t first_step) : first_step_(first_step) {}

  std::int64_t first_step() const { return first_step_; }
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_).count(); }

  /// Of the steps before `end`.
  Timing timing(std::int64_t end, double time_step) const {
    return {end - first_step_, time_step, seconds(), static_cast<double>(std::clock() - core_) / CLOCKS_PER_SEC};
  }

 private:
  std::int64_t first_step_ = 0;
  std::chrono::steady_clock::time_point wall_ = std::chrono::steady_clock::now();
  std::clock_t core_ = std::clock();
};

}  // namespace octomd
