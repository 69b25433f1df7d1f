#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "engine/pieces.h"
#include "transport/peers.h"

namespace octomd {

/// The plans of the pieces that have been used last. Output intervals that share no factor make many kinds of
/// batch, so it is bounded by the steps that it holds.
class PlanCache {
 public:
  explicit PlanCache(Peers& peers) : peers_(&peers) {}

  /// It stays valid until the device has run it.
  Executable& get(const Piece& piece, const std::function<Plan()>& build);

  bool has(const Piece& piece) const { return entries_.contains(piece); }

  /// Waits for the device.
  void clear();

 private:
  struct Entry {
    std::unique_ptr<Executable> executable;
    std::int64_t last_use = 0;
  };

  Peers* peers_;
  std::map<Piece, Entry> entries_;
  std::int64_t uses_ = 0, steps_ = 0;
};

}  // namespace octomd
