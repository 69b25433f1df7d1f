#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "formats/output_file.h"
#include "report/health_page.h"

namespace octomd {

std::span<const Flag> report_flags() {
  static const std::vector<Flag> flags =
      with_help_flags({{"o", Flag::Type::word, "PAGE",
                        "The page, which replaces any file of that name (FILE.html; runs.html for several)"}});
  return flags;
}

int report_command(Arguments arguments) {
  const Flags flags(report_flags(), arguments, "report");
  if (asks_for_help(flags)) {
    print(
        "Usage: octomd report FILE.edr... [FLAGS]\n\nWrites one HTML page with plots of the energy, temperature, "
        "pressure, density and drift.\nSeveral runs share each plot.\n\n" +
        describe_flags(report_flags()));
    return EXIT_SUCCESS;
  }
  if (flags.operands().empty()) throw Error(ErrorKind::usage, "octomd report takes one or more .edr files");
  std::vector<std::filesystem::path> energies;
  for (const std::filesystem::path given : flags.operands()) {
    std::error_code ignored;
    energies.push_back(std::filesystem::is_regular_file(given, ignored) ? given : with_extension(given, ".edr"));
  }
  const std::string stem = energies.size() > 1 ? "runs" : std::filesystem::path(energies.front()).replace_extension();
  const std::filesystem::path name = with_extension(flags.word("o").value_or(stem), ".html");
  const HealthPage page = make_health_page(energies);
  replace_file(name, page.html);
  for (const std::string& warning : page.warnings) say(text("warning: {}\n", warning));
  print(text("Wrote {}\n", name.string()));
  return EXIT_SUCCESS;
}

}  // namespace octomd
