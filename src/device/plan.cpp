#include "device/plan.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace octomd {

void Plan::append(Plan other) {
  for (HostCall& call : other.calls_) {
    call.tasks_before += tasks_.size();
    calls_.push_back(std::move(call));
  }
  std::ranges::move(other.tasks_, std::back_inserter(tasks_));
}

std::vector<Plan> Plan::cut_before(const std::function<bool(HostWork)>& is_cut) && {
  std::vector<Plan> pieces(1);
  std::size_t taken = 0;
  const auto take_tasks = [&](std::size_t end) {
    while (taken < end) pieces.back().tasks_.push_back(std::move(tasks_[taken++]));
  };
  for (HostCall& call : calls_) {
    take_tasks(call.tasks_before);
    if (is_cut(call.work)) pieces.emplace_back();
    pieces.back().call_host(std::move(call));
  }
  take_tasks(tasks_.size());
  return pieces;
}

}  // namespace octomd
