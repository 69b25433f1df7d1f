#include "domain/peers.h"

#include <chrono>

namespace octomd {

Peers::Peers(Device& device, Communicator* ranks)
    : device_(&device),
      ranks_(ranks != nullptr && ranks->size() > 1 ? ranks : nullptr),
      neighbour_of_rank_(size(), -1) {
  if (is_alone() || ranks_->any(!device.is_cpu())) return;
  neighbours_ = ranks_->split_by_node();
  for (int neighbour = 0; const int other : neighbours_->all_gather_one(rank()))
    neighbour_of_rank_[other] = neighbour++;
}

template <typename Call>
void Peers::time_wait(Call call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  traffic_.seconds_waited += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Peers::sum(Plan& plan, const Buffer<double>& parts, const Buffer<double>& totals) {
  if (is_alone()) return;
  plan.call_host([this, parts, totals] {
    std::vector<double> values(totals.size());
    device_->read_bytes(*parts.memory(), values.data(), values.size() * sizeof(double));
    time_wait([&] { ranks_->reduce(values, Reduction::sum); });
    device_->write(totals, values);
    ++traffic_.sums;
  });
}

void Peers::count_message(std::size_t bytes) {
  ++traffic_.messages;
  traffic_.bytes += static_cast<std::int64_t>(bytes);
}

void Peers::wait(std::vector<std::unique_ptr<Transfer>>& transfers) {
  time_wait([&] {
    for (const auto& transfer : transfers) transfer->wait();
  });
  transfers.clear();
}

}  // namespace octomd
