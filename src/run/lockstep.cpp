#include "run/lockstep.h"

#include <algorithm>
#include <vector>

namespace octomd {

Wishes Lockstep::agree(std::int64_t step, Wishes own) {
  if (step < next_meeting_) return {};
  struct Vote {
    Wishes wishes;
    double seconds;
  };
  const std::vector<Vote> votes = ensemble_->concatenate(std::vector{Vote{own, since_meeting_.seconds()}});

  Wishes all;
  double seconds = 0;
  for (const auto& [wishes, waited] : votes) {
    all = {all.stop || wishes.stop, all.checkpoint || wishes.checkpoint, all.reset_clock || wishes.reset_clock};
    seconds = std::max(seconds, waited);
  }
  // mpirun leaves one second between SIGTERM and SIGKILL.
  if (seconds < 0.1 && step > since_meeting_.first_step()) stride_ *= 2;
  if (seconds > 0.4) stride_ = std::max(stride_ / 2, least_stride);
  next_meeting_ = (step / stride_ + 1) * stride_;
  since_meeting_ = Stopwatch(step);
  return all;
}

}  // namespace octomd
