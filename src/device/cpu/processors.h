#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/open_device.h"

namespace octomd::cpu {

/// The CPUs that the calling thread may run on.
std::vector<int> allowed_cpus();
void restrict_thread_to(const std::vector<int>& cpus);

std::string processor_name();

/// OMP_NUM_THREADS, if it is set.
std::optional<int> threads_from_environment();

/// What the process may use.
struct Allowance {
  std::vector<int> cpus;  ///< With the hardware threads of each core together.
  int cores = 1;
  std::optional<double> quota;  ///< The CPUs' worth of time that its control groups allow.
};

/// `root` stands for "/".
Allowance find_allowance(const std::string& root = "");

struct ThreadLayout {
  int count = 1;
  std::vector<int> cpus;  ///< One for each thread, or none if they are not pinned.
  std::string note;       ///< Why they are not, if that was asked for.
};

ThreadLayout lay_out_threads(const ThreadChoice& choice, const Allowance& allowance);

}  // namespace octomd::cpu
