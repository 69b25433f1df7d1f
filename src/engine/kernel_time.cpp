#include "engine/kernel_time.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "transport/peers.h"

namespace octomd {
namespace {

/// From one exchange to the next the ranks take turns, so that each has the machine to itself and gets its mail.
std::vector<double> time_tasks(const Peers& peers, const Plan& plan) {
  std::vector<double> seconds;
  const auto time_until = [&](std::size_t end) {
    Plan piece;
    for (std::size_t k = seconds.size(); k < end; ++k) piece.add(plan.tasks()[k]);
    for (int rank = 0; rank < peers.size(); ++rank) {
      if (rank == peers.rank() && !piece.tasks().empty())
        std::ranges::copy(peers.device().profile(piece), std::back_inserter(seconds));
      peers.barrier();
    }
  };
  for (const HostCall& call : plan.calls()) {
    if (call.work == HostWork::anything) continue;
    time_until(call.tasks_before);
    call.call();
  }
  time_until(plan.tasks().size());
  return seconds;
}

std::vector<KernelTime> time_own_kernels(const Peers& peers, const Plan& sample, const Plan& whole,
                                         std::int64_t steps) {
  // The launches of a kernel may differ in size, as those that prune do.
  using Launch = std::pair<const Kernel*, int>;
  std::map<Launch, std::array<double, 2>> seconds_and_counts;
  for (std::size_t k = 0; const double seconds : time_tasks(peers, sample)) {
    const Task& task = sample.tasks()[k++];
    auto& [total, count] = seconds_and_counts[{task.kernel, task.groups}];
    total += seconds;
    ++count;
  }

  std::vector<KernelTime> times;
  std::map<const Kernel*, std::size_t> row_of_kernel;
  for (const Task& task : whole.tasks()) {
    const auto [row, is_new] = row_of_kernel.try_emplace(task.kernel, times.size());
    if (is_new) times.push_back({task.kernel->spec().name});
    const auto [total, count] = seconds_and_counts[{task.kernel, task.groups}];
    times[row->second].launches_per_step += 1;
    times[row->second].seconds_per_launch += total / std::max(count, 1.0);
  }
  for (KernelTime& time : times) {
    time.seconds_per_launch /= time.launches_per_step;
    time.launches_per_step /= static_cast<double>(steps);
  }
  return times;
}

}  // namespace

std::vector<KernelTime> time_kernels(const Peers& peers, const Plan& sample, const Plan& whole, std::int64_t steps) {
  std::vector<KernelTime> own = time_own_kernels(peers, sample, whole, steps);
  double total = 0;
  for (const KernelTime& time : own) total += time.launches_per_step * time.seconds_per_launch;
  const std::vector<double> totals = peers.all_gather_one(total);

  std::string names;
  std::vector<std::array<double, 2>> numbers;
  for (const KernelTime& time : own) {
    names += time.name + '\0';
    numbers.push_back({time.launches_per_step, time.seconds_per_launch});
  }
  const auto all_names = peers.gather(names);
  const auto all_numbers = peers.gather(numbers);
  if (!peers.is_first()) return own;
  const auto slowest = std::ranges::max_element(totals) - totals.begin();
  std::vector<KernelTime> times;
  for (const char* name = all_names[slowest].c_str(); const auto [launches, seconds] : all_numbers[slowest]) {
    times.push_back({name, launches, seconds});
    name += times.back().name.size() + 1;
  }
  return times;
}

}  // namespace octomd
