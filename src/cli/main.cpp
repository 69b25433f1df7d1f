#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/console.h"
#include "cli/mdrun_options.h"
#include "ranks/launch.h"

namespace octomd {
namespace {

struct Command {
  const char* name;
  const char* summary;
  int (*run)(Arguments);
  std::span<const Flag> (*flags)() = nullptr;  ///< Null if it has only -h.
};

constexpr std::array commands = {
    Command{"mdrun", "Run a simulation, as gmx mdrun does", mdrun_command, mdrun_flags},
    Command{"check", "Say what an input is, whether it can be run, and what it will take", check_command, check_flags},
    Command{"bench", "Measure the speed of an input, and the time of each kernel", bench_command, bench_flags},
    Command{"report", "Plot an energy file on one HTML page", report_command, report_flags},
    Command{"devices", "List the devices, and say why any cannot be used", devices_command},
    Command{"stand-in", "Make a gmx that gives mdrun to octomd, and print its folder", stand_in_command},
};

std::string usage() {
  std::string help = "Usage: octomd COMMAND [FLAGS]\n\n";
  for (const Command& command : commands) help += text("  {:<9} {}\n", command.name, command.summary);
  return help + "\n`octomd COMMAND -h` lists a command's flags, and `octomd --version` prints the release.\n";
}

/// The arguments end with the word that the user is typing.
std::string complete(Arguments arguments) {
  std::vector<std::string> offers;
  for (const Command& command : commands) {
    if (arguments.size() == 1 || (arguments.size() == 2 && arguments.front() == "help")) {
      offers.emplace_back(command.name);
    } else if (arguments.front() == command.name) {
      const std::vector<Flag> only_help = with_help_flags();
      offers = flag_offers(command.flags != nullptr ? command.flags() : std::span(only_help), arguments.subspan(1));
    }
  }
  return matching_offers(offers, arguments.back());
}

/// The words of the flags that gmx also takes before its command.
std::size_t count_common_flags(Arguments arguments) {
  constexpr std::array toggles = {"quiet", "noquiet", "backup", "nobackup", "copyright", "nocopyright"};
  std::size_t count = 0;
  while (count < arguments.size() && arguments[count].starts_with('-')) {
    const std::string name = arguments[count].substr(arguments[count].starts_with("--") ? 2 : 1);
    const bool has_next = count + 1 < arguments.size();
    if (name == "nice" && has_next) {
      count += 2;
    } else if (std::ranges::find(toggles, name) != toggles.end()) {
      count += has_next && (arguments[count + 1] == "yes" || arguments[count + 1] == "no") ? 2 : 1;
    } else {
      break;
    }
  }
  return count;
}

/// `command` is the real gmx, and then what its stand-in was given.
int dispatch_for_gmx(Arguments command) {
  const Arguments words = command.subspan(1);
  const auto name = words.begin() + static_cast<std::ptrdiff_t>(count_common_flags(words));
  if (name == words.end() || *name != "mdrun") return gmx_command(command, std::nullopt);
  std::vector own(name + 1, words.end());
  own.insert(own.end(), words.begin(), name);
  return gmx_command(command, own);
}

int dispatch(Arguments words) {
  const Arguments common = words.first(count_common_flags(words));
  const Arguments arguments = words.subspan(common.size());
  if (arguments.empty()) {
    say(usage());
    return EXIT_FAILURE;
  }
  const std::string& name = arguments.front();
  if (name == "--version" || name == "-version") {
    print(text("octomd {}\n", version()));
    return EXIT_SUCCESS;
  }
  if (name == "__gmx" && arguments.size() > 1) return dispatch_for_gmx(arguments.subspan(1));
  if (name == "__complete" && arguments.size() > 1) {
    print(complete(arguments.subspan(1)));
    return EXIT_SUCCESS;
  }
  if (name == "help" && arguments.size() > 1) return dispatch(std::array{arguments[1], std::string("-h")});
  if (name == "help" || name == "-h" || name == "-help" || name == "--help") {
    print(usage());
    return EXIT_SUCCESS;
  }
  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.emplace_back(command.name);
    if (name != command.name) continue;
    std::vector own(arguments.begin() + 1, arguments.end());
    // They mean nothing to the other commands.
    if (command.run == mdrun_command) own.insert(own.end(), common.begin(), common.end());
    return command.run(own);
  }
  throw Error(ErrorKind::usage, text("octomd has no command '{}'", name),
              suggest(name, names, "`octomd -h` lists the commands; the other GROMACS tools stay with gmx"));
}

int fail(std::string_view message, std::string_view hint = {}) {
  fail_launched_ranks(text("error: {}\n", message) + (hint.empty() ? "" : text("  hint: {}\n", hint)));
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace octomd

int main(int argc, char** argv) {
  try {
    return octomd::dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const octomd::Error& error) {
    return octomd::fail(error.what(), error.hint());
  } catch (const std::bad_alloc&) {
    return octomd::fail("the host is out of memory");
  } catch (const std::exception& error) {
    return octomd::fail(error.what());
  }
}
