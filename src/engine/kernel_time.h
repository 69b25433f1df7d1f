#pragma once

#include <string>

namespace octomd {

/// The time that one kernel takes when it runs alone.
struct KernelTime {
  std::string name;
  double launches_per_step = 0;
  double seconds_per_launch = 0;
};

}  // namespace octomd
