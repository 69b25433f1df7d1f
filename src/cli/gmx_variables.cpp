#include "cli/gmx_variables.h"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace octomd {
namespace {

constexpr std::array cpu_variables = {"GMX_DISABLE_GPU_DETECTION", "GMX_EMULATE_GPU", "GMX_OCL_FORCE_CPU"};

/// These are read where they act, or ask for what octomd does anyway.
constexpr std::array obeyed_variables = {"GMX_GPU_ID",
                                         "GMX_GPUTASKS",
                                         "GMX_GPU_DISABLE_COMPATIBILITY_CHECK",
                                         "GMX_OCL_DISABLE_COMPATIBILITY_CHECK",
                                         "GMX_MAXBACKUP",
                                         "GMX_SUPPRESS_DUMP",
                                         "GMX_IGNORE_FSYNC_FAILURE",
                                         "GMX_IGNORE_FSYNC_FAILURE_ENV",
                                         "GMX_VIEW_XVG",
                                         "GMX_NO_INT",
                                         "GMX_NO_TERM",
                                         "GMX_NO_USR1",
                                         "GMX_NO_QUOTES",
                                         "GMX_VERLET_BUFFER_PRESSURE_TOLERANCE"};

struct RefusedVariable {
  std::string_view name, feature;
  std::optional<std::string_view> harmless;  ///< The value that asks for what octomd does.
};

constexpr std::array<RefusedVariable, 18> refused_variables{{
    {"GMX_DISRE_ENSEMBLE_SIZE", "distance restraints that are averaged over simulations", "1"},
    {"GMX_NO_NONBONDED", "leaving out the non-bonded forces"},
    {"GMX_PME_P3M", "the influence function of P3M"},
    {"GMX_LJCOMB_TOL", "rounding LJ parameters to a combination rule"},
    {"GMX_SCSIGMA_MIN", "another least sigma of the soft core"},
    {"GMX_NO_PULLVIR", "leaving pull forces out of the virial"},
    {"GMX_DO_GALACTIC_DYNAMICS", "a negative epsilon-r"},
    {"GMX_FORCE_UPDATE", "updates in a rerun"},
    {"GMX_MAXCONSTRWARN", "ending a run after so many constraint warnings", "-1"},
    {"GMX_ALLOW_CPT_MISMATCH", "continuing from a checkpoint of another ensemble"},
    {"GMX_CONSTRAINTVIR", "energy terms for the constraints' virial"},
    {"GMX_VIRIAL_TEMPERATURE", "an energy term for the virial temperature"},
    {"GMX_MAXRESRENUM", "renumbering other residues in structure files", "1"},
    {"GMX_DD_NST_DUMP", "structure files of the domains", "0"},
    {"GMX_DD_NST_DUMP_GRID", "structure files of the domains", "0"},
    {"GMX_GPU_SYCL_USE_SUBDEVICES", "numbering a GPU's tiles as devices"},
    {"GMX_OCL_FILE_PATH", "OpenCL kernels from other files"},
    {"GMX_OCL_DUMP_INTERM_FILES", "files of the OpenCL compiler"},
}};

}  // namespace

void judge_gmx_variables(std::vector<std::string>& notes, std::vector<std::string>& unsupported) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    const auto is_among = [&](const auto& names) { return std::ranges::find(names, name) != names.end(); };
    if (!name.starts_with("GMX_") || is_among(obeyed_variables) || is_among(cpu_variables)) continue;
    const auto* refused = std::ranges::find(refused_variables, name, &RefusedVariable::name);
    if (refused == refused_variables.end()) {
      notes.push_back(text("{}: this variable has no effect on octomd", name));
    } else if (assignment.substr(assignment.find('=') + 1) != refused->harmless) {
      unsupported.push_back(text("the variable {} ({})", name, refused->feature));
    }
  }
}

std::optional<std::string_view> variable_against_gpus() {
  const auto* found = std::ranges::find_if(cpu_variables, is_variable_set);
  return found == cpu_variables.end() ? std::nullopt : std::optional<std::string_view>(*found);
}

}  // namespace octomd
