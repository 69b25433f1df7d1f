#pragma once

#include <cstdint>

#include "ensemble/ensemble.h"
#include "run/stopwatch.h"

namespace octomd {

/// What clocks and signals ask of a run.
struct Wishes {
  bool stop = false, checkpoint = false, reset_clock = false;

  bool any() const { return stop || checkpoint || reset_clock; }
};

/// Makes replicas follow wishes at the same step. They meet at round steps, a few times a second.
class Lockstep {
 public:
  Lockstep(Ensemble& ensemble, std::int64_t first_step)
      : ensemble_(&ensemble), next_meeting_(first_step), since_meeting_(first_step) {}

  std::int64_t next_meeting() const { return next_meeting_; }

  /// At a meeting, what any of them wishes; at another step, nothing.
  Wishes agree(std::int64_t step, Wishes own);

 private:
  static constexpr std::int64_t least_stride = 100;

  Ensemble* ensemble_;
  std::int64_t next_meeting_;
  std::int64_t stride_ = least_stride;
  Stopwatch since_meeting_;
};

}  // namespace octomd
