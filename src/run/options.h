#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "report/run_outputs.h"
#include "run/stopwatch.h"

namespace octomd {

/// More steps than any run takes, yet few enough that sums of step numbers do not overflow.
inline constexpr std::int64_t endless_steps = std::int64_t{1} << 61;

/// Which files a run writes, and whether it continues those of an earlier one.
struct FileOptions {
  OutputOptions outputs;
  std::optional<std::filesystem::path> restart;  ///< The checkpoint to continue from, if it exists.
  std::optional<bool> append;                    ///< By default, the files are continued if they can be.
  double checkpoint_seconds = 15 * 60;
  bool dumps_blow_up = true;              ///< A run that blows up writes its last sound structure.
  bool has_unmatched_checkpoint = false;  ///< The latest is ahead of the other replicas', and is passed over.
};

struct RunOptions {
  std::filesystem::path input;  ///< For messages.
  std::string log_heading;
  EngineOptions engine;

  std::map<std::string, std::filesystem::path> module_inputs;  ///< By ModuleFile::name, in place of the default.
  std::optional<std::int64_t> steps;  ///< In place of the input's, from where the files start. Negative means no end.
  std::optional<double> max_seconds;
  Stopwatch since_launch;
  std::optional<std::int64_t> reset_step;  ///< Where the timing starts anew, counted from where the files start.
  bool reset_halfway = false;
  bool times_kernels = false;  ///< For the log, at the end of a long run.

  std::vector<std::string> notes;  ///< For the log: what is done in place of what was asked.
};

}  // namespace octomd
