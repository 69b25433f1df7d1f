#include <sys/resource.h>

#include <cerrno>
#include <cstdlib>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/job.h"
#include "cli/restart.h"
#include "cli/run_input.h"
#include "cli/signals.h"

namespace octomd {
namespace {

/// Locks alone would not do: copies on different nodes may not see each other's, and the first would be at work
/// by the time the launcher ends it.
void refuse_several_copies() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* copies = std::getenv(variable);
    if (copies == nullptr) continue;
    if (std::strtol(copies, nullptr, 10) <= 1) return;
    throw Error(ErrorKind::usage,
                text("{} copies were started by mpirun or srun, and all would write the same files", copies),
                text("start one, with -n 1; if a script gives each copy its own files, let it set {}=1", variable));
  }
}

/// The copy in the log can be pasted into a shell.
std::string command_line(Arguments arguments) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,:=+@%";
  std::string line = "octomd mdrun";
  for (const std::string& word : arguments) {
    std::string quoted;
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += word.empty() || word.find_first_not_of(plain) != std::string::npos ? text(" '{}'", quoted) : ' ' + word;
  }
  return line;
}

void set_niceness(MdrunOptions& options) {
  if (options.niceness != 0 && setpriority(PRIO_PROCESS, 0, options.niceness) != 0) {
    options.notes.push_back(text("-nice {}: {}", options.niceness, std::generic_category().message(errno)));
  }
}

void choose_run_kind(MdrunOptions& options, const RunParams& params) {
  OutputOptions& outputs = options.outputs;
  if (options.rerun) {
    outputs.kind = RunKind::rerun;
    outputs.final_structure = false;
  } else if (std::holds_alternative<Minimisation>(params.method)) {
    outputs.kind = RunKind::minimisation;
  }
  if (outputs.kind != RunKind::dynamics) outputs.checkpoints = false;
}

Error with_structure_file(const Error& trouble, const State& state, RunOutputs& outputs) {
  std::string structure;
  try {
    structure = text("the atoms at step {} are in {}", state.step, outputs.write_blow_up_structure(state).string());
  } catch (const Error& error) {
    structure = error.what();
  }
  return {trouble.kind(), text("{}\n  {}", trouble.what(), structure), trouble.hint()};
}

bool run(const Job& job) {
  try {
    if (job.options.outputs.kind == RunKind::rerun) return run_rerun(job);
    return job.options.outputs.kind == RunKind::minimisation ? run_minimisation(job) : run_dynamics(job);
  } catch (const BlowUp& blow_up) {
    throw with_structure_file(blow_up, blow_up.last_sound_state(), job.outputs);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unstable) throw;
    throw with_structure_file(error, job.input.state, job.outputs);  // It did not get past the start.
  }
}

void log_failure(RunOutputs& outputs, const Error& error) {
  try {
    if (outputs.is_started()) outputs.log(text("\nFatal error:\n{}\n{}\n", error.what(), error.hint()));
  } catch (const Error& second) {
    // The disk is full, most likely, which the first error then says too.
    if (error.kind() != ErrorKind::io) say(text("error: {}\n", second.what()));
  }
}

}  // namespace

int mdrun_command(Arguments arguments) {
  const Stopwatch since_launch;
  const Flags flags(mdrun_flags(), arguments, "mdrun");
  if (asks_for_help(flags)) {
    print("Usage: octomd mdrun [FLAGS]\n\nRuns what gmx grompp prepared, as gmx mdrun does.\n\n" +
          describe_flags(mdrun_flags()));
    return EXIT_SUCCESS;
  }
  refuse_several_copies();
  watch_signals();
  MdrunOptions options = read_mdrun_options(flags);
  set_niceness(options);
  TprFile input = read_supported_input(options.input, options.unsupported);
  choose_run_kind(options, input.params);
  const std::optional<Checkpoint> append_to = apply_restart(options, input);
  RunOutputs outputs(input, options.outputs, append_to ? &*append_to : nullptr);
  const std::unique_ptr<Device> device = open_chosen_device(flags, options.notes);

  try {
    const bool is_finished = run({options, input, *device, outputs, command_line(arguments), since_launch});
    outputs.log(text("Finished mdrun on rank 0 {}\n\n", local_time()));
    return is_finished || !stop_signal() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const Error& error) {
    log_failure(outputs, error);
    throw;
  }
}

}  // namespace octomd
