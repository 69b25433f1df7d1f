#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "domain/domain.h"
#include "forces/force_term.h"

namespace octomd {

/// An .xvg file that a module may write.
struct ModuleFile {
  const char* name;  ///< Its default name, without the extension.
  const char* flag;  ///< Of mdrun.
  const char* help;
};

/// How a module that an input may ask for comes into a run. docs/extending.md walks through one.
struct ModuleKind {
  std::string_view name;  ///< As ModuleSettings::name.
  /// What its force counts as, for multiple time steps and when some modules are evaluated alone. Empty if it has none.
  std::string_view force_name;
  std::span<const ModuleFile> files;

  /// A file that it may read, and how its settings take that in. The name is null if there is none.
  ModuleFile input{};
  void (*read_input)(const std::filesystem::path& path, RunParams& params) = nullptr;

  /// Finds its partners, whenever a run joins or leaves an ensemble. Runs that do not have it take part too.
  void (*join)(const AllGather& all_gather, RunParams& params) = nullptr;

  /// Adds its ModuleSettings, from the options of an .mdp file. Null if it needs a .tpr.
  void (*take)(Settings& settings, ModuleList& modules) = nullptr;

  /// For a run that has those settings. With several ranks, only the first runs the term.
  std::unique_ptr<ForceTerm> (*make)(Domain& domain, const System& system, const RunParams& params);
};

}  // namespace octomd
