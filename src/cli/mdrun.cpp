#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/log_heading.h"
#include "cli/ranks.h"
#include "cli/run_input.h"
#include "cli/signals.h"
#include "formats/bonded_table_files.h"
#include "ranks/launch.h"
#include "run/driver.h"
#include "run/ranks.h"

namespace octomd {
namespace {

void set_niceness(MdrunOptions& options) {
  if (options.niceness != 0 && setpriority(PRIO_PROCESS, 0, options.niceness) != 0) {
    options.notes.push_back(text("-nice {}: {}", options.niceness, std::generic_category().message(errno)));
  }
}

/// What all simulations of the command have in common.
struct Invocation {
  const Flags& flags;
  std::string log_heading;
  Stopwatch since_launch;
  std::filesystem::path working_folder;
};

/// Returns whether it reached its end.
bool run_simulation(const Invocation& invocation, const std::filesystem::path& folder, const Member& member) {
  const Flags& flags = invocation.flags;
  const bool changes_folder = flags.word("plumed") && !folder.empty();
  MdrunOptions options = read_mdrun_options(flags, changes_folder ? invocation.working_folder / folder : folder);
  options.log_heading = invocation.log_heading;
  options.since_launch = invocation.since_launch;
  if (options.plumed && member.ensemble.count() > 1) {
    options.plumed->replica = member.ensemble.index();
    options.plumed->replica_count = member.ensemble.count();
    options.plumed->first_folder = invocation.working_folder / flags.list("multidir").front();
  }
  options.times_kernels = member.placement.on_node == 1;
  options.terminal.verbose = options.terminal.verbose && member.ensemble.index() == 0;
  set_niceness(options);
  TprFile input = read_supported_input(options.input, options.unsupported);
  read_bonded_tables(input.system, options.tables);
  if (options.pressure_tolerance) input.params.pair_list.pressure_tolerance = *options.pressure_tolerance;
  const bool is_dynamics = !options.rerun && !input.params.traits().minimises;
  if (!is_dynamics && options.exchange.interval > 0) {
    throw Error(ErrorKind::usage, "only dynamics can exchange replicas", "drop -replex");
  }
  // No choice could repay its time, and the terms of a single point are there to be compared with GROMACS's.
  if (options.steps.value_or(input.params.step_count) == 0 && !options.files.restart) options.engine.tune_pme = false;
  share_among_ranks(flags, member, is_dynamics, options);
  if (member.ranks.rank() > 0 && !is_dynamics) return true;
  std::unique_ptr<Device> device = open_device_of_rank(flags, member, input.system.atom_count(), options);
  if (member.ranks.rank() > 0) {
    follow_first_rank(*device, std::move(input), options.engine);
    return true;
  }

  Terminal terminal(options.terminal);
  Driver driver(std::move(input), std::move(device), options, terminal);
  driver.join(member, options.exchange);
  if (options.plumed) driver.add_plumed(*options.plumed);
  if (options.rerun) return driver.rerun(*options.rerun, options.files);
  driver.open_files(options.files);
  const bool is_complete = driver.run_to_end();
  driver.finish_files(is_complete);
  return is_complete;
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
  const Invocation invocation{flags, log_heading(arguments, world), since_launch, std::filesystem::current_path()};
  const std::vector<std::filesystem::path> folders = read_folders(flags);
  const int domains = folders.size() == 1 && world.size() == 1 ? named_gpu_count(flags) : 1;
  if (std::ssize(folders) > world.size() || domains > 1) widen_gpu_queues();
  std::atomic<bool> are_finished = true;
  const auto run = [&](const Member& member) {
    if (!run_in_folder(invocation, folders[member.ensemble.index()], member)) are_finished = false;
  };
  if (domains > 1) {
    run_domains(domains, run);
  } else {
    run_members(world, static_cast<int>(folders.size()), run);
  }
  return are_finished || !stop_signal() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int mdrun_command(Arguments arguments) {
  const Stopwatch since_launch;
  watch_signals();  // Before MPI starts threads.
  // And before it loads a C++ library.
  if (std::ranges::any_of(arguments, [](std::string_view word) { return word.ends_with("-plumed"); }))
    Plumed::prepare_loading();
  const int status = run_on_ranks(*join_launched_ranks(), arguments, since_launch);
  leave_launched_ranks();
  return status;
}

}  // namespace octomd
