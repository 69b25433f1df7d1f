#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/log_heading.h"
#include "cli/mdrun_options.h"
#include "cli/run_input.h"
#include "device/cpu/processors.h"
#include "device/environment.h"
#include "device/jit/binary_cache.h"
#include "formats/output_file.h"
#include "ranks/launchers.h"

// The stand-in is a folder laid out like an installation of GROMACS. Its gmx and gmx_mpi are scripts that call
// `octomd __gmx REAL WORDS...`, where REAL is the program that they stand in for.
namespace octomd {
namespace {

namespace fs = std::filesystem;

constexpr const char* stand_in_mark = ".octomd-stand-in";

std::optional<fs::path> find_real_program(const char* name) {
  std::istringstream folders(environment("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code ignored;
    const fs::path program = fs::absolute(fs::path(folder) / name, ignored);
    if (!fs::is_regular_file(program, ignored) || access(program.c_str(), X_OK) != 0) continue;
    if (!fs::exists(fs::canonical(program).parent_path().parent_path() / stand_in_mark, ignored)) return program;
  }
  return std::nullopt;
}

/// Each pair of installations has its own, so that jobs with different modules do not disturb each other.
fs::path default_stand_in_folder(const std::string& programs) {
  const auto data = environment("XDG_DATA_HOME");
  const auto home = environment("HOME");
  if (!data && !home) throw Error(ErrorKind::usage, "HOME is not set", "name a folder: octomd stand-in FOLDER");
  return (data ? fs::path(*data) : fs::path(*home) / ".local/share") / "octomd/stand-in" /
         digest(programs).substr(0, 8);
}

/// Jobs that start together all do this at once, so each file appears whole, and is left alone if it is right.
void put_script(const fs::path& path, const fs::path& octomd, const fs::path& real) {
  const std::string script = text("#!/bin/sh\nexec {} __gmx {} \"$@\"\n", shell_word(octomd), shell_word(real));
  std::ostringstream present;
  present << std::ifstream(path).rdbuf();
  if (present.str() == script) return;
  const fs::path draft = text("{}.{:x}", path.string(), std::random_device()());
  replace_file(draft, script);
  fs::permissions(draft, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
  fs::rename(draft, path);
}

/// Tools look for the force fields in ../share/gromacs, counted from gmx.
void link_shared_data(const fs::path& folder, const fs::path& real) {
  const fs::path data = fs::canonical(real).parent_path().parent_path() / "share/gromacs";
  const fs::path link = folder / "share/gromacs";
  std::error_code ignored;
  if (fs::read_symlink(link, ignored) == data) return;
  fs::create_directories(link.parent_path());
  fs::remove(link, ignored);
  fs::create_directory_symlink(data, link, ignored);
}

[[noreturn]] void become_gromacs(Arguments command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execv(words.front(), words.data());
  throw Error(ErrorKind::input, text("cannot run {}: {}", command.front(), std::generic_category().message(errno)),
              "make the stand-in again, with `octomd stand-in`");
}

[[noreturn]] void hand_over(Arguments command, const Error& refusal) {
  std::istringstream lines(refusal.what());
  std::string reason;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    reason += (reason.empty() ? "" : reason.ends_with(':') ? " " : "; ") + line;
  }
  // Copies of a GROMACS without MPI would all write the same files.
  if (detect_launch().copies > 1 && !command.front().ends_with("_mpi")) {
    throw Error(refusal.kind(), reason, "to run it on several ranks, call gmx_mpi, with a real gmx_mpi on PATH");
  }
  say(text("octomd: {}. GROMACS runs it instead.\n", reason));
  become_gromacs(command);
}

/// A process that has joined MPI cannot become another program, so ranks look at every input first.
void refuse_before_joining(const Flags& flags) {
  for (const fs::path& folder : read_folders(flags)) {
    const MdrunOptions options = read_mdrun_options(flags, folder);
    read_supported_input(options.input, options.unsupported);
  }
}

}  // namespace

int stand_in_command(Arguments arguments) {
  const std::vector<Flag> known = with_help_flags();
  const Flags flags(known, arguments, "stand-in");
  if (asks_for_help(flags)) {
    print(
        "Usage: octomd stand-in [FOLDER]\n\nMakes a gmx and a gmx_mpi that give mdrun to octomd, and all else to the "
        "GROMACS on PATH.\nPrints their folder, so that this turns them on:\n\n"
        "  export PATH=\"$(octomd stand-in):$PATH\"\n");
    return EXIT_SUCCESS;
  }
  if (flags.operands().size() > 1) throw Error(ErrorKind::usage, "octomd stand-in takes at most one folder");
  const auto serial = find_real_program("gmx");
  const auto parallel = find_real_program("gmx_mpi");
  if (!serial && !parallel) {
    throw Error(ErrorKind::input, "there is no gmx or gmx_mpi on PATH",
                "load GROMACS's module or source its GMXRC first");
  }
  const fs::path gmx = serial ? *serial : parallel.value_or("");
  const fs::path gmx_mpi = parallel.value_or(gmx);
  const fs::path octomd = fs::read_symlink("/proc/self/exe");
  const bool is_named = !flags.operands().empty();
  const fs::path folder = fs::absolute(
      is_named ? fs::path(flags.operands().front())
               : default_stand_in_folder(text("{}\n{}\n{}", octomd.string(), gmx.string(), gmx_mpi.string())));
  fs::create_directories(folder);
  if (!fs::is_empty(folder) && !fs::exists(folder / stand_in_mark)) {
    throw Error(ErrorKind::usage, text("{} holds other files", folder.string()), "name a new or an empty folder");
  }
  fs::create_directory(folder / stand_in_mark);
  fs::create_directory(folder / "bin");
  link_shared_data(folder, gmx);
  put_script(folder / "bin/gmx", octomd, gmx);
  put_script(folder / "bin/gmx_mpi", octomd, gmx_mpi);
  print((folder / "bin").lexically_normal().string() + '\n');
  return EXIT_SUCCESS;
}

int gmx_command(Arguments command, std::optional<Arguments> mdrun) {
  if (!mdrun) become_gromacs(command);
  std::optional<Flags> flags;
  try {
    flags.emplace(mdrun_flags(), *mdrun, "mdrun");
  } catch (const Error& error) {
    hand_over(command, error);  // This GROMACS may know the flag.
  }
  // Tools parse GROMACS's own answers to these.
  if (asks_for_help(*flags) || flags->toggle("version") == true) become_gromacs(command);

  const Launch launch = detect_launch();
  bool may_hand_over = true;
  // A run changes these two, and GROMACS would inherit them.
  sigset_t signals;
  pthread_sigmask(SIG_SETMASK, nullptr, &signals);
  const std::vector<int> cpus = cpu::allowed_cpus();
  try {
    if (launch.copies > 1 || launch.may_be_more) {
      refuse_before_joining(*flags);
      may_hand_over = false;
    }
    return mdrun_command(*mdrun);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported || !may_hand_over) throw;
    pthread_sigmask(SIG_SETMASK, &signals, nullptr);
    cpu::restrict_thread_to(cpus);
    hand_over(command, error);
  }
}

}  // namespace octomd
