#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "device/device.h"
#include "ranks/communicator.h"

namespace octomd {

/// What a rank has spent on its peers during the steps.
struct Traffic {
  std::int64_t messages = 0, bytes = 0, sums = 0;
  double seconds_waited = 0;
};

/// The ranks that share one simulation, as one of them sees them. It must outlive the plans that use it.
class Peers {
 public:
  /// Null `ranks`, or a single one, stands for a simulation that has its device to itself.
  Peers(Device& device, Communicator* ranks);

  bool is_alone() const { return ranks_ == nullptr; }
  int rank() const { return is_alone() ? 0 : ranks_->rank(); }
  int size() const { return is_alone() ? 1 : ranks_->size(); }
  /// The first rank does what must be done once.
  bool is_first() const { return rank() == 0; }

  Device& device() const { return *device_; }
  /// Not for one that is alone.
  Communicator& ranks() const { return *ranks_; }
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

  /// Adds what sums `parts` over the ranks into `totals`. Alone it adds nothing, and the two must be one buffer.
  void sum(Plan& plan, const Buffer<double>& parts, const Buffer<double>& totals);
  void sum(Plan& plan, const Buffer<double>& values) { sum(plan, values, values); }

  /// The ranks of this node, or null unless all ranks have the cpu back end.
  Communicator* neighbours() const { return neighbours_.get(); }
  /// A rank's number among those, or -1.
  int neighbour_of(int rank) const { return neighbour_of_rank_[rank]; }

  /// These count towards the traffic. Waiting empties `transfers`.
  void count_message(std::size_t bytes);
  void wait(std::vector<std::unique_ptr<Transfer>>& transfers);

 private:
  template <typename Call>
  void time_wait(Call call);

  Device* device_;
  Communicator* ranks_;
  std::unique_ptr<Communicator> neighbours_;
  std::vector<int> neighbour_of_rank_;
  Traffic traffic_;
};

}  // namespace octomd
