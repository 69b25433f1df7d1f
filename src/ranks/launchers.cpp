#include "ranks/launchers.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "base/text.h"

namespace octomd {
namespace {

std::optional<long> launcher_number(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? std::nullopt : std::optional(std::strtol(value, nullptr, 10));
}

/// `srun -n 8 --pty bash` gives one shell the variables of eight tasks. An srun that is typed into that shell hands
/// SLURM_PTY_PORT on, but its tasks have no terminal.
bool is_in_srun_shell() {
  if (!launcher_number("SLURM_PTY_PORT") || launcher_number("SLURM_PROCID").value_or(0) != 0) return false;
  const auto task = launcher_number("SLURM_TASK_PID");
  if (!task) return true;
  std::error_code is_hidden;
  const std::string input = std::filesystem::read_symlink(text("/proc/{}/fd/0", *task), is_hidden);
  return *task != getpid() && (is_hidden || input.starts_with("/dev/pts/"));
}

std::optional<Launch> with_size(const char* variable) {
  const auto size = launcher_number(variable);
  return size ? std::optional(Launch{std::max(*size, 1L), false, variable}) : std::nullopt;
}

/// Such a launcher gives only the rank, and perhaps the number of ranks on this node.
std::optional<Launch> without_size(const char* rank_variable, const char* local_size_variable = "") {
  const auto rank = launcher_number(rank_variable);
  if (!rank) return std::nullopt;
  return Launch{std::max({*rank + 1, launcher_number(local_size_variable).value_or(1), 1L}), true, "PMI_SIZE"};
}

}  // namespace

// mpirun comes before srun, which it may have used to reach the nodes.
Launch detect_launch() {
  if (const auto open_mpi = with_size("OMPI_COMM_WORLD_SIZE")) return *open_mpi;
  const bool is_under_hydra = launcher_number("MPI_LOCALNRANKS").has_value();
  if (!is_under_hydra && is_in_srun_shell()) return {};
  for (const std::optional<Launch>& launch :
       {with_size("PMI_SIZE"), with_size("MV2_COMM_WORLD_SIZE"), with_size("FLUX_JOB_SIZE"),
        without_size("PMI_ID", "MPI_LOCALNRANKS"), without_size("PALS_RANKID", "PALS_LOCAL_SIZE"),
        without_size("ALPS_APP_PE"), with_size("SLURM_STEP_NUM_TASKS"), without_size("PMIX_RANK"),
        without_size("PMI_RANK")}) {
    if (launch) return *launch;
  }
  return {};
}

}  // namespace octomd
