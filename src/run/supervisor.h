#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace octomd {

/// The program that a run works for: the command, or a caller of the library. It is called on the run's own thread.
class Supervisor {
 public:
  virtual ~Supervisor() = default;

  /// Why the run has to stop early, if it has to. It is asked every few milliseconds.
  virtual std::optional<std::string> reason_to_stop() const = 0;

  /// Lines on what is run, and on what. Whoever shows none of them should still show the warnings among them.
  virtual void introduce(std::string_view /*lines*/, std::string_view /*warnings*/) {}
  /// Lines on what has happened.
  virtual void tell(std::string_view /*lines*/) {}
  /// The run has reached a step, which `status` describes. The last step is worth showing however soon it comes.
  virtual void note_progress(std::int64_t /*step*/, const std::function<std::string()>& /*status*/, bool /*is_last*/) {}
};

}  // namespace octomd
