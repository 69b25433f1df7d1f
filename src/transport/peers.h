#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "device/device.h"
#include "ranks/communicator.h"

namespace octomd {

class Mailbox;

/// What a rank has spent in the plans that Peers::prepare made.
struct Traffic {
  std::int64_t exchanges = 0, bytes = 0;
  double seconds = 0, seconds_waited = 0;  ///< Both stay zero where the host has no part in a step.
};

/// The ranks that share one simulation, as one of them sees them. All of them call the members that involve others, in
/// the same order; for a rank that is alone those do nothing. It must outlive the plans that use it.
class Peers {
 public:
  /// Null `ranks`, or a single one, stands for a simulation that has its device to itself.
  Peers(Device& device, Communicator* ranks);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers();

  /// Only for transport/ and domain/. All other code takes one path for any number of ranks.
  bool is_alone() const { return ranks_ == nullptr; }
  int rank() const { return is_alone() ? 0 : ranks_->rank(); }
  int size() const { return is_alone() ? 1 : ranks_->size(); }
  /// The first rank does what must be done once.
  bool is_first() const { return rank() == 0; }

  /// Whether the ranks are threads whose GPUs write into each other's memory, and run one plan between them.
  bool are_joined() const { return are_joined_; }
  /// Whether the host waits for each exchange. Other work should then be put between sending and receiving.
  bool waits_on_host() const { return !is_alone() && !are_joined_; }
  /// Whether the ranks' devices are of a kind whose exchanges are checked before a run.
  bool must_be_checked() const { return !is_alone() && !device_->is_cpu(); }

  Device& device() const { return *device_; }
  /// Not for one that is alone.
  Communicator& ranks() const { return *ranks_; }
  /// Null unless all ranks have the cpu back end and are on one node.
  Communicator* ranks_in_one_memory() const;
  const Traffic& traffic() const { return traffic_; }

  /// Gives every rank the first one's value.
  template <typename T>
  void agree(T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (!is_alone()) ranks_->broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), 0);
  }
  template <typename T>
  void agree(std::vector<T>& values) const {
    if (!is_alone()) ranks_->broadcast(values, 0);
  }
  /// On the first rank, it calls `send(ranks)` if there are others to hear it.
  template <typename Send>
  void tell_others(Send send) const {
    if (!is_alone() && is_first()) send(*ranks_);
  }
  void barrier() const { any(false); }
  bool any(bool value) const { return is_alone() ? value : ranks_->any(value); }
  void add_up(std::span<double> values) const {
    if (!is_alone()) ranks_->reduce(values, Reduction::sum);
  }
  template <typename T>
  std::vector<T> all_gather_one(const T& own) const {
    return is_alone() ? std::vector{own} : ranks_->all_gather_one(own);
  }
  /// The first rank gets each one's vector or string, and the others get nothing.
  template <typename Sequence>
  std::vector<Sequence> gather(Sequence own) const {
    std::vector<Sequence> parts(size());
    parts.front() = std::move(own);
    if (!is_alone()) parts = ranks_->all_to_all(parts);
    if (!is_first()) parts.clear();
    return parts;
  }

  /// As Device::prepare, for the plans that are replayed. Others may go to the device itself, where the host then
  /// waits for each exchange.
  std::unique_ptr<Executable> prepare(Plan plan);

  // These add exchanges whose results have the same bits on every rank.

  /// Sums the start of `parts` over the ranks, into all of `totals`. Alone, the two must be one buffer.
  void sum(Plan& plan, const Buffer<double>& parts, const Buffer<double>& totals) {
    combine(plan, parts, totals, size(), true);
  }
  void sum(Plan& plan, const Buffer<double>& values) { sum(plan, values, values); }
  /// The first rank gets the sums, and the others zeros.
  void sum_on_first(Plan& plan, const Buffer<double>& values) { combine(plan, values, values, size(), is_first()); }
  /// Every rank gets the first one's values.
  void broadcast(Plan& plan, const Buffer<double>& values) { combine(plan, values, values, 1, true); }

 private:
  friend class Mailbox;

  bool join_devices();
  void combine(Plan& plan, const Buffer<double>& parts, const Buffer<double>& totals, int sources, bool keeps);

  Device* device_;
  Communicator* ranks_;
  bool are_joined_ = false;
  std::unique_ptr<Communicator> neighbours_;  ///< The ranks of this node, if all ranks have the cpu back end.
  std::vector<int> neighbour_of_rank_;        ///< A rank's number among those, or -1.
  std::map<std::size_t, std::unique_ptr<Mailbox>> mailboxes_for_sums_;
  int mailbox_count_ = 0;
  std::int64_t sent_ = 0, answered_ = 0;  ///< The exchanges that the host has begun, and the latest that it has ended.
  double seconds_waited_ = 0;             ///< In any plan.
  Traffic traffic_;
};

}  // namespace octomd
