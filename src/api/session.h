#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "api/settings.h"
#include "run/driver.h"

namespace octomd {

/// A Driver for a caller of the library, who names options as the command's flags, and may ask it to stop.
class Session final : public Supervisor {
 public:
  Session(TprFile input, Settings settings);

  Driver& driver() { return driver_; }
  std::int64_t step() const { return driver_.step(); }

  /// Each of these three ends by clearing a request to stop.
  void run(std::int64_t steps);
  void rerun(const std::filesystem::path& trajectory, const std::optional<std::string>& name);
  static void run_together(std::span<Session* const> sessions, std::int64_t steps, Settings settings);

  void request_stop() { is_stop_requested_ = true; }
  std::optional<std::string> reason_to_stop() const override;

  void every(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe);
  void write_files(const std::string& name, Settings settings);

 private:
  Session(TprFile input, Settings& settings, RunOptions options);

  std::atomic<bool> is_stop_requested_ = false;
  Driver driver_;
};

/// Throws one Error that lists all that the reader or the engine refuses.
void require_supported(TprFile& input, const std::string& name);

}  // namespace octomd
