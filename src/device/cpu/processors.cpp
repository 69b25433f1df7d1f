#include "device/cpu/processors.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"

namespace octomd::cpu {
namespace {

constexpr int most_threads = CPU_SETSIZE;

/// The first number in a file.
std::optional<double> number_in(const std::string& path) {
  double value = 0;
  if (std::ifstream(path) >> value) return value;
  return std::nullopt;
}

std::optional<double> quota_of_group(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    quota = number_in(folder + "/cpu.cfs_quota_us").value_or(0);
    period = number_in(folder + "/cpu.cfs_period_us").value_or(0);
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// Each line of /proc/self/cgroup is "id:controllers:path". A group's ancestors limit it too.
std::optional<double> find_quota(const std::string& root) {
  std::optional<double> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      const auto quota = quota_of_group(text("{}/sys/fs/cgroup/{}{}", root, controllers, group.string()));
      if (quota) least = std::min(*quota, least.value_or(*quota));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

int thread_count(const ThreadChoice& choice, const Allowance& allowance) {
  if (const auto asked = choice.count ? choice.count : threads_from_environment()) {
    if (*asked >= 1 && *asked <= most_threads) return *asked;
    throw Error(ErrorKind::usage, text("cannot run {} threads", *asked), text("ask for 1 to {}", most_threads));
  }
  const auto cpus = static_cast<double>(allowance.cpus.size());
  return static_cast<int>(std::max(std::min(std::round(allowance.quota.value_or(cpus)), cpus) / choice.teams, 1.0));
}

}  // namespace

// OpenMP allows a list, for nested teams.
std::optional<int> threads_from_environment() {
  const std::vector<std::string> counts = environment_list("OMP_NUM_THREADS");
  if (counts.empty()) return std::nullopt;
  int count = 0;
  const char* end = counts[0].data() + counts[0].size();
  if (std::from_chars(counts[0].data(), end, count).ptr != end || count < 1) {
    throw Error(ErrorKind::usage, text("OMP_NUM_THREADS is '{}', which is no number of threads", counts[0]));
  }
  return count;
}

std::vector<int> allowed_cpus() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return {0};
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

void restrict_thread_to(const std::vector<int>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

Allowance find_allowance(const std::string& root) {
  std::map<double, std::vector<int>> cpus_by_first_sibling;
  for (const int cpu : allowed_cpus()) {
    const std::string siblings = text("{}/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", root, cpu);
    cpus_by_first_sibling[number_in(siblings).value_or(cpu)].push_back(cpu);
  }
  Allowance allowance{.cores = static_cast<int>(cpus_by_first_sibling.size()), .quota = find_quota(root)};
  for (const auto& [first, cpus] : cpus_by_first_sibling) {
    allowance.cpus.insert(allowance.cpus.end(), cpus.begin(), cpus.end());
  }
  return allowance;
}

ThreadLayout lay_out_threads(const ThreadChoice& choice, const Allowance& allowance) {
  ThreadLayout layout{.count = thread_count(choice, allowance)};
  const auto available = std::ssize(allowance.cpus);
  const std::int64_t total = std::int64_t{layout.count} * choice.teams;
  const bool placed = choice.offset != 0 || choice.stride != 0;
  const bool automatic = choice.pinning == Pinning::automatic && (total == available || placed);
  if (choice.pinning != Pinning::on && !automatic) return layout;

  const auto fits = [&](std::int64_t stride) {
    return choice.offset >= 0 && stride > 0 && choice.offset + (total - 1) * stride < available;
  };
  const std::int64_t per_core = available / allowance.cores;
  const std::int64_t stride = choice.stride != 0 ? choice.stride : fits(per_core) ? per_core : 1;
  if (!fits(stride)) {
    layout.note = text("the threads are not pinned: {} from -pinoffset {} with -pinstride {} do not fit the {} CPUs",
                       total, choice.offset, stride, available);
    return layout;
  }
  for (int thread = 0; thread < layout.count; ++thread) {
    layout.cpus.push_back(allowance.cpus[choice.offset + (choice.team * layout.count + thread) * stride]);
  }
  return layout;
}

}  // namespace octomd::cpu
