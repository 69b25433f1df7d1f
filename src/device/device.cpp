#include "device/device.h"

#include <functional>
#include <utility>

namespace octomd {
namespace {

/// A plan that its host calls have cut into stretches of tasks.
class Stretches final : public Executable {
 public:
  struct Stretch {
    std::function<void()> call_before;
    std::unique_ptr<Executable> tasks;
  };

  explicit Stretches(std::vector<Stretch> stretches) : stretches_(std::move(stretches)) {}

  void run() override {
    for (const auto& [call_before, tasks] : stretches_) {
      if (call_before) call_before();
      if (tasks) tasks->run();
    }
  }

  void expect_replays() override {
    for (const Stretch& stretch : stretches_) {
      if (stretch.tasks) stretch.tasks->expect_replays();
    }
  }

 private:
  std::vector<Stretch> stretches_;
};

}  // namespace

std::unique_ptr<Executable> Device::prepare(Plan plan) {
  if (plan.calls_.empty()) return prepare_tasks(std::move(plan));

  const auto is_cut = [this](HostWork work) { return work == HostWork::anything || !is_cpu(); };
  std::vector<Stretches::Stretch> stretches;
  for (Plan& piece : std::move(plan).cut_before(is_cut)) {
    Stretches::Stretch& stretch = stretches.emplace_back();
    if (stretches.size() > 1) {
      stretch.call_before = std::move(piece.calls_.front().call);
      piece.calls_.erase(piece.calls_.begin());
    }
    if (!piece.tasks_.empty() || !piece.calls_.empty()) stretch.tasks = prepare_tasks(std::move(piece));
  }
  return std::make_unique<Stretches>(std::move(stretches));
}

}  // namespace octomd
