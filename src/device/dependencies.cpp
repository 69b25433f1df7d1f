#include "device/dependencies.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

namespace octomd {
namespace {

/// The tasks that have used a buffer, as runs whose members may overlap.
class History {
 public:
  /// Returns the run that the task must follow.
  const std::vector<int>& add(int task, Access access) {
    if (access != access_ || access == Access::write) {
      previous_.swap(current_);
      current_.clear();
      access_ = access;
    }
    current_.push_back(task);
    return previous_;
  }

 private:
  Access access_ = Access::write;
  std::vector<int> previous_, current_;
};

/// Knows each task's ancestors. Tasks are split into a few chains, in which each descends from those before it, so
/// that a task need only remember its latest ancestor in each chain.
class Ancestry {
 public:
  /// Adds the next task. Returns those of `candidates`, which are latest first, that are not ancestors of another.
  std::vector<int> add(const std::vector<int>& candidates) {
    std::vector<int> latest(chain_ends_.size(), -1);
    std::vector<int> parents;
    for (const int candidate : candidates) {
      if (latest[chain_of_[candidate]] >= candidate) continue;
      parents.push_back(candidate);
      const std::vector<int>& inherited = latest_[candidate];
      for (std::size_t c = 0; c < inherited.size(); ++c) latest[c] = std::max(latest[c], inherited[c]);
    }

    const auto chain = std::ranges::mismatch(latest, chain_ends_, std::not_equal_to()).in1 - latest.begin();
    if (chain == std::ssize(latest)) {
      latest.emplace_back();
      chain_ends_.emplace_back();
    }
    latest[chain] = chain_ends_[chain] = static_cast<int>(chain_of_.size());
    chain_of_.push_back(static_cast<int>(chain));
    latest_.push_back(std::move(latest));
    return parents;
  }

 private:
  std::vector<int> chain_of_, chain_ends_;
  std::vector<std::vector<int>> latest_;
};

}  // namespace

Access combined_access(const Task& task, const Argument& argument) {
  const bool mixed = std::ranges::any_of(task.arguments, [&](const Argument& other) {
    return other.memory == argument.memory && other.access != argument.access;
  });
  return mixed ? Access::write : argument.access;
}

std::vector<std::vector<int>> find_parents(std::span<const Task> tasks) {
  std::unordered_map<const Memory*, History> histories;
  Ancestry ancestry;
  std::vector<std::vector<int>> parents;
  for (const Task& task : tasks) {
    std::vector<const Memory*> seen;
    std::vector<int> candidates;
    for (const Argument& argument : task.arguments) {
      const Memory* memory = argument.memory.get();
      if (memory == nullptr || std::ranges::count(seen, memory) > 0) continue;
      seen.push_back(memory);
      const auto& earlier = histories[memory].add(static_cast<int>(parents.size()), combined_access(task, argument));
      candidates.insert(candidates.end(), earlier.begin(), earlier.end());
    }
    std::ranges::sort(candidates, std::greater());
    parents.push_back(ancestry.add(candidates));
  }
  return parents;
}

}  // namespace octomd
