#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace octomd {

/// The time that one kernel takes when it runs alone.
struct KernelTime {
  std::string name;
  double launches_per_step = 0;
  double seconds_per_launch = 0;
};

class Peers;
class Plan;

/// Times the `sample` on each rank, and counts the launches of a `whole` plan of so many steps. The
/// first rank gets the kernels of the one that takes longest.
std::vector<KernelTime> time_kernels(const Peers& peers, const Plan& sample, const Plan& whole, std::int64_t steps);

}  // namespace octomd
