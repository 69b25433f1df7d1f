#pragma once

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
  std::span<const ModuleFile> files;

  /// Adds its ModuleSettings, from the options of an .mdp file.
  void (*take)(Settings& settings, ModuleList& modules);

  /// For a run that has those settings. With several ranks, only the first runs the term.
  std::unique_ptr<ForceTerm> (*make)(Domain& domain, const System& system, const RunParams& params);
};

}  // namespace octomd
