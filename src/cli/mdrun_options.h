#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/terminal.h"
#include "ensemble/trials.h"
#include "run/options.h"
#include "run/plumed.h"

namespace octomd {

/// What the command line of `octomd mdrun` asks for.
struct MdrunOptions : RunOptions {
  FileOptions files;
  std::optional<std::filesystem::path> rerun;
  std::optional<PlumedScript> plumed;
  std::vector<std::filesystem::path> tables;
  ExchangeOptions exchange;
  std::optional<double> pressure_tolerance;  ///< In place of the input's, for the pair list.
  Terminal::Options terminal;
  int niceness = 0;
  std::vector<std::string> unsupported;  ///< The flags of features that octomd does not have.
};

std::span<const Flag> mdrun_flags();

/// Those of -multidir, or else one that is empty.
std::vector<std::filesystem::path> read_folders(const Flags& flags);

/// For the simulation in `folder`, which all names of files start from.
MdrunOptions read_mdrun_options(const Flags& flags, const std::filesystem::path& folder);

}  // namespace octomd
