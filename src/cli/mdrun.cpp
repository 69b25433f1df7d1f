#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/common_checkpoint.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/gmx_variables.h"
#include "cli/job.h"
#include "cli/log_heading.h"
#include "cli/plumed.h"
#include "cli/ranks.h"
#include "cli/restart.h"
#include "cli/run_input.h"
#include "cli/signals.h"
#include "ranks/launch.h"

namespace octomd {
namespace {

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
    if (options.plumed) throw Error(ErrorKind::unsupported, "octomd does not support -plumed with a minimisation");
    outputs.kind = RunKind::minimisation;
  }
  if (outputs.kind == RunKind::dynamics) return;
  outputs.checkpoints = false;
  if (options.exchange.interval > 0)
    throw Error(ErrorKind::usage, "only dynamics can exchange replicas", "drop -replex");
}

Error with_structure_file(const Error& trouble, const State& state, RunOutputs& outputs) {
  if (is_variable_set("GMX_SUPPRESS_DUMP")) return trouble;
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

/// A lock guards the files that grow, but not those that are replaced whole.
void refuse_shared_files(const OutputOptions& outputs, Ensemble& ensemble) {
  const OutputNames& names = outputs.names;
  for (const auto& [path, is_written] : {std::pair{names.log, true},
                                         {names.checkpoint, outputs.checkpoints},
                                         {names.structure, outputs.final_structure}}) {
    std::error_code ignored;
    const std::string own =
        is_written ? std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored) : "";
    const std::vector<std::string> all = ensemble.all_gather(own);
    if (!own.empty() && std::ranges::find(all, own) - all.begin() < ensemble.index()) {
      throw Error(ErrorKind::usage, text("another simulation would also write {}", own),
                  "name each folder of -multidir once, and keep the outputs inside it");
    }
  }
}

/// What all simulations of the command have in common.
struct Invocation {
  const Flags& flags;
  std::string log_heading;
  Stopwatch since_launch;
};

/// Returns whether it reached its end.
bool run_simulation(const Invocation& invocation, const std::filesystem::path& folder, const Member& member) {
  MdrunOptions options = read_mdrun_options(invocation.flags, folder);
  options.verbose = options.verbose && member.ensemble.index() == 0;
  set_niceness(options);
  TprFile input = read_supported_input(options.input, options.unsupported);
  if (options.pressure_tolerance) input.params.pair_list.pressure_tolerance = *options.pressure_tolerance;
  choose_run_kind(options, input.params);
  share_among_ranks(invocation.flags, member, options);
  if (member.ranks.rank() > 0) {
    run_as_other_rank(invocation.flags, member, options, input);
    return true;
  }
  if (options.exchange.interval > 0) find_common_checkpoint(options, input, member.ensemble);
  const std::optional<Checkpoint> append_to = apply_restart(options, input);
  refuse_shared_files(options.outputs, member.ensemble);
  RunOutputs outputs(input, options.outputs, append_to ? &*append_to : nullptr);
  const std::unique_ptr<Device> device = open_device_of_rank(invocation.flags, member, options);

  try {
    const bool is_finished =
        run({options, input, *device, outputs, member, invocation.log_heading, invocation.since_launch});
    outputs.log(text("Finished mdrun on rank 0 {}\n\n", local_time()));
    return is_finished;
  } catch (const Error& error) {
    log_failure(outputs, error);
    throw;
  }
}

/// As run_simulation, but all that it says, and its failure, name the folder.
bool run_in_folder(const Invocation& invocation, const std::filesystem::path& folder, const Member& member) {
  if (folder.empty()) return run_simulation(invocation, folder, member);
  speaker = folder.string() + ": ";
  const auto named = [&](const char* message) { return text("in {}: {}", folder.string(), message); };
  try {
    return run_simulation(invocation, folder, member);
  } catch (const Error& error) {
    throw Error(error.kind(), named(error.what()), error.hint());
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(named("the host is out of memory"));
  } catch (const std::exception& error) {
    throw std::runtime_error(named(error.what()));
  }
}

int run_on_ranks(Communicator& world, Arguments arguments, const Stopwatch& since_launch) {
  const Flags flags(mdrun_flags(), arguments, "mdrun");
  if (asks_for_help(flags)) {
    if (world.rank() > 0) return EXIT_SUCCESS;
    print("Usage: octomd mdrun [FLAGS]\n\nRuns what gmx grompp prepared, as gmx mdrun does.\n\n" +
          describe_flags(mdrun_flags()));
    return EXIT_SUCCESS;
  }
  if (flags.toggle("version") == true) {
    if (world.rank() == 0) print(text("octomd {}\n", version()));
    return EXIT_SUCCESS;
  }
  if (flags.word("plumed")) Plumed::prepare_loading();
  const Invocation invocation{flags, log_heading(arguments, world), since_launch};
  const std::vector<std::filesystem::path> folders = read_folders(flags);
  std::atomic<bool> are_finished = true;
  run_members(world, static_cast<int>(folders.size()), [&](const Member& member) {
    if (!run_in_folder(invocation, folders[member.ensemble.index()], member)) are_finished = false;
  });
  return are_finished || !stop_signal() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int mdrun_command(Arguments arguments) {
  const Stopwatch since_launch;
  watch_signals();  // Before MPI starts threads.
  const int status = run_on_ranks(*join_launched_ranks(), arguments, since_launch);
  leave_launched_ranks();
  return status;
}

}  // namespace octomd
