#include "device/device.h"

#include <functional>
#include <iterator>

namespace octomd {
namespace {

/// A plan that its host calls have cut into stretches of tasks.
class Stretches final : public Executable {
 public:
  struct Stretch {
    std::unique_ptr<Executable> tasks;
    std::function<void()> call_after;
  };

  explicit Stretches(std::vector<Stretch> stretches) : stretches_(std::move(stretches)) {}

  void run() override {
    for (const auto& [tasks, call_after] : stretches_) {
      if (tasks) tasks->run();
      if (call_after) call_after();
    }
  }

 private:
  std::vector<Stretch> stretches_;
};

}  // namespace

std::unique_ptr<Executable> Device::prepare(Plan plan) {
  if (plan.calls_.empty()) return prepare_tasks(std::move(plan));

  plan.call_host(nullptr);
  std::vector<Stretches::Stretch> stretches;
  auto first = plan.tasks_.begin();
  for (Plan::HostCall& call : plan.calls_) {
    const auto end = plan.tasks_.begin() + static_cast<std::ptrdiff_t>(call.tasks_before);
    Plan stretch;
    stretch.tasks_.assign(std::make_move_iterator(first), std::make_move_iterator(end));
    stretches.push_back({first == end ? nullptr : prepare_tasks(std::move(stretch)), std::move(call.call)});
    first = end;
  }
  return std::make_unique<Stretches>(std::move(stretches));
}

}  // namespace octomd
