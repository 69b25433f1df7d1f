#include "transport/peers.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "device/environment.h"
#include "transport/joint_plan.h"
#include "transport/mailbox.h"

namespace octomd {
namespace {

class CountedExecutable final : public Executable {
 public:
  CountedExecutable(std::unique_ptr<Executable> plan, Traffic each_run, const double* seconds_waited, Traffic& total)
      : plan_(std::move(plan)), each_run_(each_run), seconds_waited_(seconds_waited), total_(&total) {}

  void run() override {
    const auto start = std::chrono::steady_clock::now();
    const double waited = seconds_waited_ != nullptr ? *seconds_waited_ : 0;
    plan_->run();
    if (seconds_waited_ != nullptr) {
      total_->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      total_->seconds_waited += *seconds_waited_ - waited;
    }
    total_->exchanges += each_run_.exchanges;
    total_->bytes += each_run_.bytes;
  }
  void expect_replays() override { plan_->expect_replays(); }

 private:
  std::unique_ptr<Executable> plan_;
  Traffic each_run_;
  const double* seconds_waited_;  ///< Null if the host has no part in it.
  Traffic* total_;
};

}  // namespace

Peers::Peers(Device& device, Communicator* ranks)
    : device_(&device),
      ranks_(ranks != nullptr && ranks->size() > 1 ? ranks : nullptr),
      neighbour_of_rank_(size(), -1) {
  if (is_alone()) return;
  if (any(!device.is_cpu())) {
    are_joined_ = join_devices();
    return;
  }
  neighbours_ = ranks_->split_by_node();
  for (int neighbour = 0; const int other : neighbours_->all_gather_one(rank()))
    neighbour_of_rank_[other] = neighbour++;
}

Peers::~Peers() = default;

bool Peers::join_devices() {
  if (!ranks_->are_threads() || environment_integer("OCTOMD_PEER_ACCESS", 0, 1) == 0) return false;
  const std::vector<Device*> devices = all_gather_one(device_);
  return !any(!std::ranges::all_of(devices, [&](const Device* other) { return device_->reach(*other); }));
}

Communicator* Peers::ranks_in_one_memory() const {
  return neighbours_ && neighbours_->size() == size() ? neighbours_.get() : nullptr;
}

std::unique_ptr<Executable> Peers::prepare(Plan plan) {
  if (is_alone()) return device_->prepare(std::move(plan));
  Traffic each_run;
  bool needs_host = !are_joined_;
  for (const HostCall& call : plan.calls()) {
    needs_host = needs_host || call.work == HostWork::anything;
    each_run.exchanges += call.work == HostWork::receives ? 1 : 0;
    each_run.bytes += static_cast<std::int64_t>(call.bytes);
  }
  needs_host = any(needs_host);
  return std::make_unique<CountedExecutable>(
      needs_host ? device_->prepare(std::move(plan)) : prepare_jointly(*device_, *ranks_, std::move(plan)), each_run,
      needs_host ? &seconds_waited_ : nullptr, traffic_);
}

void Peers::combine(Plan& plan, const Buffer<double>& parts, const Buffer<double>& totals, int sources, bool keeps) {
  if (is_alone()) return;
  const auto count = static_cast<int>(totals.size());
  std::unique_ptr<Mailbox>& mailbox = mailboxes_for_sums_[totals.size()];
  if (!mailbox) {
    mailbox = std::make_unique<Mailbox>(*this);
    mailbox->resize(std::vector(size(), (count + 1) / 2));
  }
  const auto kernel = [&](const char* name) -> Kernel& {
    return device_->kernel(
        {.file = "transport/sums.kernel", .name = name, .group_size = device_->properties().group_size(128)});
  };
  const int stride = mailbox->sent_start(1);
  mailbox->send(plan, kernel("post_values"), std::int64_t{count} * size(), reads(parts), count, stride, size());
  const Buffer<Float4>& inbox = mailbox->receive(plan);
  plan.launch_items(kernel("add_values"), count, reads(inbox), count, stride, keeps ? sources : 0, writes(totals));
}

}  // namespace octomd
