#include "domain/peers.h"

#include <chrono>

namespace octomd {

Peers::Peers(Device& device, Communicator* ranks)
    : device_(&device), ranks_(ranks != nullptr && ranks->size() > 1 ? ranks : nullptr) {}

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

std::unique_ptr<Transfer> Peers::send(std::span<const std::byte> bytes, int to, int tag) {
  ++traffic_.messages;
  traffic_.bytes += std::ssize(bytes);
  return ranks_->send(bytes, to, tag);
}

void Peers::wait(std::vector<std::unique_ptr<Transfer>>& transfers) {
  time_wait([&] {
    for (const auto& transfer : transfers) transfer->wait();
  });
  transfers.clear();
}

}  // namespace octomd
