#include "cli/terminal.h"

#include <unistd.h>

#include <utility>

#include "base/text.h"
#include "cli/console.h"
#include "cli/signals.h"

namespace octomd {

Terminal::Terminal(Options options) : options_(options), is_terminal_(isatty(STDERR_FILENO) != 0) {}

std::optional<std::string> Terminal::reason_to_stop() const {
  if (const auto signal = stop_signal()) return text("Received {}", *signal);
  return std::nullopt;
}

void Terminal::introduce(std::string_view lines, std::string_view warnings) { tell(options_.quiet ? warnings : lines); }

void Terminal::tell(std::string_view lines) {
  end_line();
  say(lines);
}

bool Terminal::is_due(std::int64_t step) const {
  const double least_seconds = is_terminal_ ? 0.25 : 5;
  return !since_shown_ ||
         (step - since_shown_->first_step() >= options_.progress_steps && since_shown_->seconds() >= least_seconds);
}

void Terminal::note_progress(std::int64_t step, const std::function<std::string()>& status, bool is_last) {
  if (!options_.verbose || !(is_last || is_due(step))) return;
  constexpr std::string_view erase_rest_of_line = "\033[K";
  const std::string line = text("step {}, {}", step, status());
  say(is_terminal_ ? text("\r{}{}", line, erase_rest_of_line) : line + '\n');
  is_line_open_ = is_terminal_;
  since_shown_.emplace(step);
}

void Terminal::end_line() {
  if (std::exchange(is_line_open_, false)) say("\n");
}

}  // namespace octomd
