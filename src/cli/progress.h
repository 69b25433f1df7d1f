#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/stopwatch.h"

namespace octomd {

/// The status line of -v. A terminal gets one line that is rewritten; a file gets a new line now and then.
class Progress {
 public:
  Progress(bool is_shown, std::int64_t least_steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { end_line(); }

  /// Whether it is time for the next show().
  bool is_due(std::int64_t step) const;
  void show(std::int64_t step, const std::string& status);
  void end_line();

 private:
  bool is_shown_, is_terminal_;
  bool is_line_open_ = false;
  std::int64_t least_steps_;
  std::optional<Stopwatch> since_shown_;
};

/// As in "2 d 03:25:10".
std::string duration_text(double seconds);

}  // namespace octomd
