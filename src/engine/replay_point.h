#pragma once

#include <cstdint>
#include <vector>

#include "engine/snapshot.h"
#include "model/replay.h"
#include "model/state.h"

namespace octomd {

/// The state before a step with a search. No list is older, so the steps from there on can be repeated bit for bit.
/// A reproducible run goes back to it when a list is full, and so does its continuation from a checkpoint.
struct ReplayPoint {
  Snapshot snapshot;
  std::int64_t step = 0;
  std::vector<double> choices;  ///< As in Replay.

  /// Takes a record's values, and puts them into the domain. If they do not fit it, the two may then hold anything.
  bool load(const Replay& replay, const Domain& domain);
};

/// For Replay::fingerprint.
std::int64_t replay_fingerprint(const System& system, const RunParams& params);

}  // namespace octomd
