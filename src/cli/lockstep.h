#pragma once

#include <cstdint>

#include "cli/stopwatch.h"
#include "ensemble/members.h"

namespace octomd {

/// What clocks and signals ask of a run.
struct Wishes {
  bool stop = false, checkpoint = false, reset_clock = false;

  bool any() const { return stop || checkpoint || reset_clock; }
};

/// Makes the ranks of a simulation, and the other simulations if they are replicas, follow wishes at the same step.
/// They meet at round steps, a few times a second.
class Lockstep {
 public:
  Lockstep(const Member& member, bool with_ensemble, std::int64_t first_step)
      : member_(&member), with_ensemble_(with_ensemble), next_meeting_(first_step), since_meeting_(first_step) {}

  std::int64_t next_meeting() const { return next_meeting_; }

  /// At a meeting, what any of them wishes; at another step, nothing.
  Wishes agree(std::int64_t step, Wishes own);

 private:
  static constexpr std::int64_t least_stride = 100;

  const Member* member_;
  bool with_ensemble_;
  std::int64_t next_meeting_;
  std::int64_t stride_ = least_stride;
  Stopwatch since_meeting_;
};

}  // namespace octomd
