#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/mdrun_options.h"
#include "cli/stopwatch.h"
#include "device/device.h"
#include "ensemble/members.h"
#include "formats/tpr.h"
#include "report/run_outputs.h"

namespace octomd {

/// One simulation of `octomd mdrun`, whose files are claimed and whose device is open.
struct Job {
  const MdrunOptions& options;
  const TprFile& input;
  Device& device;
  RunOutputs& outputs;
  const Member& member;
  std::string log_heading;
  Stopwatch since_launch;

  /// The point of no return, which all simulations pass together: the outputs are backed up or cut back, and the log
  /// gets its heading.
  /// `choices` are the engine's lines on how it will run.
  void start(const std::vector<std::string>& choices = {}) const;

  /// Writes to both the log and the terminal.
  void announce(const std::string& lines) const;

  /// Why the run has to stop early, if it has to.
  std::optional<std::string> reason_to_stop() const;
};

// One for each RunKind. Each returns whether it reached its end.
bool run_dynamics(const Job& job);
bool run_minimisation(const Job& job);
bool run_rerun(const Job& job);

}  // namespace octomd
