#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "dynamics/integrator.h"
#include "pairs/list_settings.h"

namespace octomd {

/// Consecutive steps that the device runs without the host. At most one of them has a frame with atoms, and only the
/// last a frame with the modules' state.
struct Batch {
  struct Report {
    StepPlace place;
    FrameFields fields;
  };

  std::int64_t first_step = 0;
  bool is_replay_point = false;  ///< It starts with a search, at a step where a batch starts however the run is cut up.
  std::int64_t list_age = 0;     ///< The steps from the last search to the first.
  std::vector<StepKind> kinds;
  std::vector<Report> reports;

  bool is_trial() const { return kinds.front().is_trial; }
  std::int64_t end() const { return first_step + static_cast<std::int64_t>(kinds.size()); }
};

/// Decides what each step does, and cuts the run into batches.
class Schedule {
 public:
  static constexpr int longest_batch = 200;

  /// A batch starts, and searches, at each multiple of this.
  int batch_period(const ListSettings& list) const;

  Schedule(const RunParams& params, const Integrator& integrator, const Domain& domain,
           std::vector<Reporter*> reporters, std::int64_t first_step);

  /// The steps from `first` on, and before `end`. Batches must be asked for in order, or after restart_at.
  Batch next_batch(std::int64_t first, std::int64_t end, const ListSettings& list);

  /// A step that is computed for these fields, and then undone. `omitted` is as in StepKind.
  Batch trial(StepPlace place, FrameFields fields, std::uint32_t omitted, const ListSettings& list);

  /// The batches of the whole period after the one that `step` is in. The schedule stays as it is.
  std::vector<Batch> next_period(std::int64_t step, const ListSettings& list) const;
  /// The same for a trial of each step in that period.
  std::vector<Batch> next_trials(std::int64_t step, FrameFields fields, std::uint32_t omitted,
                                 const ListSettings& list) const;

  /// What the reporters want of a step.
  FrameFields needs(StepPlace place) const;
  void set_reporters(std::vector<Reporter*> reporters) { reporters_ = std::move(reporters); }

  /// Makes `step` search, since the list is void.
  void restart_at(std::int64_t step) { last_search_ = step; }
  bool restarts_at(std::int64_t step) const { return step == last_search_; }

  /// Makes each step before `end` check the atoms' displacements.
  void watch_closely_until(std::int64_t end) { closely_watched_until_ = end; }
  bool watches_closely(std::int64_t step) const { return step < closely_watched_until_; }

  /// The step that counts as the run's first, if any does.
  std::optional<std::int64_t> first_step() const { return first_step_; }
  void set_first_step(std::optional<std::int64_t> step) { first_step_ = step; }

  bool searches_at(std::int64_t step, const ListSettings& list) const {
    return restarts_at(step) || is_due(step, list.search_interval) || params_->barostat.tries_move_at(step - 1);
  }

 private:
  Batch empty_batch(std::int64_t first, const ListSettings& list) const;
  void append(Batch& batch, StepPlace place, FrameFields fields, const ListSettings& list);

  const RunParams* params_;
  const Integrator* integrator_;
  const Registry* registry_;
  int usual_length_;
  std::vector<Reporter*> reporters_;
  std::optional<std::int64_t> first_step_;
  std::int64_t last_search_;
  std::int64_t closely_watched_until_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace octomd
