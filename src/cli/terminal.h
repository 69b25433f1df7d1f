#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "run/stopwatch.h"
#include "run/supervisor.h"

namespace octomd {

/// Shows a run to the user of the command, and stops it on a signal. With -v, a terminal gets one status line that is
/// rewritten, and a file gets a new line now and then.
class Terminal final : public Supervisor {
 public:
  struct Options {
    bool verbose = false, quiet = false;
    std::int64_t progress_steps = 0;  ///< The least between two status lines.
  };

  explicit Terminal(Options options);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override { end_line(); }

  std::optional<std::string> reason_to_stop() const override;
  void introduce(std::string_view lines, std::string_view warnings) override;
  void tell(std::string_view lines) override;
  void note_progress(std::int64_t step, const std::function<std::string()>& status, bool is_last) override;

 private:
  bool is_due(std::int64_t step) const;
  void end_line();

  Options options_;
  bool is_terminal_;
  bool is_line_open_ = false;
  std::optional<Stopwatch> since_shown_;
};

}  // namespace octomd
