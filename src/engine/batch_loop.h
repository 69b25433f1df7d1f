#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/choices.h"
#include "engine/frame_writer.h"
#include "engine/replay_point.h"

namespace octomd {

/// Keeps a stepper supplied with batches, reports those that are sound, and rolls back those that are not. The calls
/// are those of Simulation, and no batch is pending between them. The arguments must outlive it.
class BatchLoop {
 public:
  BatchLoop(const System& system, const RunParams& params, Stepper& stepper, Choices& choices,
            const std::vector<Reporter*>& reporters, std::int64_t first_step, bool expects_short_calls);

  std::int64_t step() const { return step_; }
  void run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause);
  Frame evaluate(FrameFields fields, std::uint32_t omitted);
  void report_last_step();
  State state();
  void set_state(const State& state);
  void meet(const AllGather& all_gather);
  void set_reporters(const std::vector<Reporter*>& reporters);
  std::optional<std::string> take_warning() { return std::exchange(warning_, std::nullopt); }

  /// On a reproducible device: repeats the steps that led to the state, from its record. If they lead elsewhere, it
  /// starts from the state itself and returns false.
  bool replay(const State& target);

 private:
  /// `is_cut` says that it starts or ends where a call does. Returns the step after it.
  std::int64_t launch(Batch batch, bool is_cut);
  Frame try_step(bool is_last, FrameFields fields, std::uint32_t omitted);
  /// Waits for the oldest batch. Returns null if that had to be undone, with all that followed it.
  PendingBatch* wait();
  void accept(PendingBatch& pending);
  /// Returns whether it has dropped the pending batches.
  bool review_list();
  /// Undoes the batch, and removes the cause of the trouble or throws.
  void recover(PendingBatch& pending, const Status& status);
  /// Makes `step` the next one, with a search. The snapshot is from before it.
  void roll_back(const Snapshot& snapshot, std::int64_t step);
  bool leads_to(const State& target);

  const System& system_;
  const RunParams& params_;
  Stepper& stepper_;
  Choices& choices_;
  HostForces* host_;
  bool expects_short_calls_;
  Schedule schedule_;
  FrameWriter writer_;
  std::int64_t step_;      ///< The end of the last sound batch.
  std::int64_t reported_;  ///< The steps before it have been reported. It is past step_ while steps are repeated.
  std::int64_t lone_step_ = std::numeric_limits<std::int64_t>::min();  ///< It must be a batch of its own.
  std::optional<ReplayPoint> replay_point_;                            ///< On a reproducible device.
  Status status_{};                                                    ///< Of the last sound batch.
  std::optional<std::string> warning_;
  std::optional<std::int64_t> halt_;  ///< Where a host force has stopped the latest batch.
};

}  // namespace octomd
