#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cli/console.h"

namespace octomd {

Progress::Progress(bool is_shown, std::int64_t least_steps)
    : is_shown_(is_shown), is_terminal_(isatty(STDERR_FILENO) != 0), least_steps_(least_steps) {}

bool Progress::is_due(std::int64_t step) const {
  const double least_seconds = is_terminal_ ? 0.25 : 5;
  return is_shown_ && (!since_shown_ ||
                       (step - since_shown_->first_step() >= least_steps_ && since_shown_->seconds() >= least_seconds));
}

void Progress::show(std::int64_t step, const std::string& status) {
  if (!is_shown_) return;
  constexpr std::string_view erase_rest_of_line = "\033[K";
  say(is_terminal_ ? text("\rstep {}, {}{}", step, status, erase_rest_of_line) : text("step {}, {}\n", step, status));
  is_line_open_ = is_terminal_;
  since_shown_.emplace(step);
}

void Progress::end_line() {
  if (std::exchange(is_line_open_, false)) say("\n");
}

std::string duration_text(double seconds) {
  constexpr std::int64_t day = 86'400;
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  const std::string clock = text("{:02}:{:02}:{:02}", whole % day / 3600, whole % 3600 / 60, whole % 60);
  return whole < day ? clock : text("{} d {}", whole / day, clock);
}

}  // namespace octomd
