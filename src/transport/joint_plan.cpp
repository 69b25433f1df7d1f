#include "transport/joint_plan.h"

#include <exception>
#include <map>
#include <utility>

#include "device/dependencies.h"

namespace octomd {
namespace {

class JointExecutable final : public Executable {
 public:
  JointExecutable(Device& device, Communicator& ranks, Plan plan) : device_(&device), ranks_(&ranks) {
    Plan tasks_alone;
    for (const Task& task : plan.tasks()) tasks_alone.add(task);
    own_ = device.prepare(std::move(tasks_alone));
    const std::vector<const Plan*> plans = ranks.all_gather_one(&std::as_const(plan));
    if (ranks.rank() == 0) whole_ = device.prepare_joint(join_plans(plans));
    ranks.barrier();
  }

  void run() override {
    const std::unique_ptr<Event> ready = device_->mark();
    const std::vector<Event*> all_ready = ranks_->all_gather_one(ready.get());
    std::unique_ptr<Event> done;
    if (whole_) {
      for (Event* event : all_ready) device_->queue_wait(*event);
      whole_->run();
      done = device_->mark();
    }
    Event* end = ranks_->all_gather_one(done.get()).front();
    // A failure must not end the first rank, and its event, while others still use that.
    std::exception_ptr failure;
    try {
      device_->queue_wait(*end);
    } catch (...) {
      failure = std::current_exception();
    }
    ranks_->barrier();
    if (failure) std::rethrow_exception(failure);
  }

 private:
  Device* device_;
  Communicator* ranks_;
  std::unique_ptr<Executable> own_;    ///< It never runs, but has built the rank's kernels and keeps its buffers.
  std::unique_ptr<Executable> whole_;  ///< On the first rank.
};

}  // namespace

std::vector<JointTask> join_plans(std::span<const Plan* const> plans) {
  // One token stands for the inboxes of an exchange on all ranks.
  const std::vector<HostCall>& calls = plans.front()->calls();
  std::map<const Memory*, std::shared_ptr<Memory>> tokens;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    if (tokens.contains(calls[call].inbox)) continue;
    const auto token = std::make_shared<Memory>(0);
    for (const Plan* plan : plans) tokens[plan->calls().at(call).inbox] = token;
  }

  std::vector<JointTask> joint;
  std::vector<Task> uses;
  std::vector<std::size_t> taken(plans.size());
  std::vector<std::vector<Argument>> awaited(plans.size());
  for (std::size_t call = 0; call <= calls.size(); ++call) {
    for (int rank = 0; const Plan* plan : plans) {
      const std::size_t end = call < calls.size() ? plan->calls()[call].tasks_before : plan->tasks().size();
      for (std::size_t& next = taken[rank]; next < end; ++next) {
        joint.push_back({rank, &plan->tasks()[next]});
        std::vector<Argument>& own = uses.emplace_back().arguments = std::exchange(awaited[rank], {});
        for (const Argument& argument : plan->tasks()[next].arguments) {
          if (const auto token = tokens.find(argument.memory.get()); token != tokens.end()) {
            own.push_back({argument.access == Access::read ? Access::read : Access::accumulate, token->second});
          } else if (argument.memory) {
            own.push_back({argument.access, argument.memory});
          }
        }
      }
      ++rank;
    }
    if (call == calls.size() || calls[call].work != HostWork::receives) continue;
    for (std::vector<Argument>& own : awaited) own.push_back({Access::read, tokens.at(calls[call].inbox)});
  }
  for (std::size_t k = 0; std::vector<int> & parents : find_parents(uses)) joint[k++].parents = std::move(parents);
  return joint;
}

std::unique_ptr<Executable> prepare_jointly(Device& device, Communicator& ranks, Plan plan) {
  return std::make_unique<JointExecutable>(device, ranks, std::move(plan));
}

}  // namespace octomd
