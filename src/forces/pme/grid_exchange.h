#pragma once

#include <functional>
#include <vector>

#include "transport/mailbox.h"

namespace octomd {

/// Consecutive floats that go from one rank's array to another's. All three numbers are even.
struct GridRun {
  int from = 0, to = 0, length = 0;
};

/// Copies parts of each rank's array into the arrays of the others, or moves them: the sender then clears them, and the
/// receiver adds them.
class GridExchange {
 public:
  GridExchange(Peers& peers, bool moves) : peers_(&peers), moves_(moves), mailbox_(peers) {}

  /// `runs` gives those between any two ranks. All ranks call it together, and earlier plans are then void.
  void lay_out(Buffer<float> from, Buffer<float> to, const std::function<std::vector<GridRun>(int from, int to)>& runs);

  /// The task that is added next must be the first to read what has arrived.
  void add_tasks(Plan& plan);

 private:
  void lay_out_receiving(const std::vector<std::vector<GridRun>>& runs_of_rank);

  Peers* peers_;
  bool moves_;
  Mailbox mailbox_;
  Buffer<float> from_, to_;
  Buffer<Int4> sent_, received_;  ///< These three are as grid_exchange.kernel describes them.
  Buffer<int> sources_;
};

}  // namespace octomd
