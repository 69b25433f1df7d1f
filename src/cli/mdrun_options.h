#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "engine/simulation.h"
#include "ensemble/trials.h"
#include "report/run_outputs.h"

namespace octomd {

/// What the command line of `octomd mdrun` asks for.
struct MdrunOptions {
  std::filesystem::path input;
  std::optional<std::filesystem::path> restart, rerun, plumed;
  OutputOptions outputs;
  std::optional<bool> append;
  EngineOptions engine;
  std::optional<double> pressure_tolerance;  ///< In place of the input's, for the pair list.
  ExchangeOptions exchange;
  bool has_unmatched_checkpoint = false;  ///< The latest is ahead of the other replicas', and is passed over.

  std::optional<std::int64_t> steps;  ///< Negative means no end.
  std::optional<double> max_seconds;
  double checkpoint_seconds = 0;
  std::optional<std::int64_t> reset_step;  ///< Counted from the run's first step.
  bool reset_halfway = false;

  bool verbose = false, quiet = false;
  std::int64_t progress_steps = 0;
  int niceness = 0;

  std::vector<std::string> notes;        ///< For the log: what is done in place of what a flag says.
  std::vector<std::string> unsupported;  ///< The flags of features that octomd does not have.
};

std::span<const Flag> mdrun_flags();

/// Those of -multidir, or else one that is empty.
std::vector<std::filesystem::path> read_folders(const Flags& flags);

/// For the simulation in `folder`, which all names of files start from.
MdrunOptions read_mdrun_options(const Flags& flags, const std::filesystem::path& folder);

}  // namespace octomd
