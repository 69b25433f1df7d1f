#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/snapshot.h"
#include "model/replay.h"
#include "model/state.h"
#include "pairs/list_settings.h"

namespace octomd {

/// The state before a step with a search. No list is older, so the steps from there on can be repeated bit for bit.
/// A reproducible run goes back to it when a list is full, and so does its continuation from a checkpoint.
struct Anchor {
  Snapshot snapshot;
  std::int64_t step = 0;
};

/// Turns anchors into the records of checkpoints, and back.
class ReplayCodec {
 public:
  /// `first_list` is what the run chooses at its start.
  ReplayCodec(const System& system, const RunParams& params, const ListSettings& first_list);

  std::shared_ptr<const Replay> encode(const Snapshot& snapshot, std::int64_t step, bool is_first_step,
                                       const ListSettings& list) const;

  /// Puts the state's record into the anchor and the domain, and returns the list that goes with it.
  /// Returns nothing if there is no record or it is another run's; the two may then hold anything.
  std::optional<ListSettings> decode(const State& state, Anchor& anchor, const Domain& domain) const;

 private:
  std::int64_t fingerprint_;
  ListSettings first_list_;
};

}  // namespace octomd
