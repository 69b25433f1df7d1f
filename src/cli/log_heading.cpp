#include "cli/log_heading.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/version.h"
#include "device/cpu/processors.h"

namespace octomd {
namespace {

/// Scripts take the numbers from fixed places in GROMACS's first line. They count what the ranks may use.
std::string hardware_lines(Communicator& world) {
  utsname system{};
  uname(&system);
  const cpu::Allowance allowance = cpu::find_allowance();
  const std::vector<std::string> hosts = world.all_gather(std::string(system.nodename));
  const std::vector<std::vector<int>> cpus = world.all_gather(allowance.cpus);
  std::set<std::pair<std::string, int>> units;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    for (const int cpu : cpus[rank]) units.emplace(hosts[rank], cpu);
  }
  const std::size_t nodes = std::set(hosts.begin(), hosts.end()).size();
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return text(
      "Running on {} node{} with total {} cores, {} processing units\n"
      "Hardware detected on host {}:\n  CPU info:\n    Brand:  {}\n  Memory: {:.1f} GB\n  System: {} {} {}\n",
      nodes, nodes > 1 ? "s" : "", units.size() * allowance.cores / allowance.cpus.size(), units.size(),
      system.nodename, cpu::processor_name(), memory / 1e9, system.sysname, system.release, system.machine);
}

}  // namespace

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,:=+@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted;
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text("'{}'", quoted);
}

std::string log_heading(Arguments arguments, Communicator& world) {
  std::string command = "octomd mdrun";
  for (const std::string& word : arguments) command += ' ' + shell_word(word);
  std::error_code ignored;
  return text(
      "octomd {}\n\nExecutable:   {}\nWorking dir:  {}\nProcess ID:   {}\nCommand line:\n  "
      "{}\n\n{}\n",
      version(), std::filesystem::read_symlink("/proc/self/exe", ignored).string(),
      std::filesystem::current_path(ignored).string(), getpid(), command, hardware_lines(world));
}

}  // namespace octomd
