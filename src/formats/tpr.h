#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// What wrote a run input file.
struct TprOrigin {
  int format_version = 0;
  int release_year = 0;  ///< The GROMACS release series that the format belongs to; 2015 is 5.1.
  std::string release;   ///< As the file gives it: "2026.3-conda_forge".
  bool is_double = false;
};

/// The contents of a run input file of `gmx grompp`.
struct TprFile {
  System system;
  RunParams params;
  State state;
  TprOrigin origin;
  /// Each setting or interaction that the model has no place for, by its .mdp or topology name: "awh = yes".
  /// Unless this is empty, the model is not what the file asks for and must not be run.
  std::vector<std::string> unsupported;
  /// The .mdp options that the model may leave out since they do not change this run, for the log: {"rtpi", "0.05"}.
  std::vector<std::pair<std::string, std::string>> idle_options;
};

/// Throws an input Error if the file is missing, truncated, damaged or no .tpr, and an unsupported Error if it is
/// older than GROMACS 5.1 or newer than 2026. If nothing is unsupported, the result has passed check_input.
TprFile read_tpr(const std::filesystem::path& path);

/// The same for a file in memory. `name` serves messages.
TprFile parse_tpr(std::span<const unsigned char> bytes, const std::string& name);

/// Throws one unsupported Error that lists all of `tpr.unsupported`, if there is any.
void refuse_unsupported(const TprFile& tpr, const std::string& name);

}  // namespace octomd
