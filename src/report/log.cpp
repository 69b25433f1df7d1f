#include "report/log.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/text.h"
#include "report/energy_terms.h"

namespace octomd {

FrameFields LogReporter::needs(StepPlace place) const {
  if (!schedule_.log(place)) return {};
  return {.energies = true, .modules = std::ranges::any_of(params_.modules, &ModuleSettings::learns)};
}

void LogReporter::report(const Frame& frame) {
  std::string entries;
  for (const auto& module : params_.modules) entries += module->log_entry(params_, frame, last_step_);
  last_step_ = frame.place.step;
  file_.append(text("{:>15}{:>15}\n{:15}{:15.5f}\n\n{}\n{}", "Step", "Time", frame.place.step, frame.time,
                    energy_table(frame.energies), entries));
}

std::string term_rows(std::span<const Observable> terms) {
  constexpr std::size_t columns = 5;
  constexpr std::size_t column_width = 15;
  std::string table;
  for (std::span<const Observable> rest = terms; !rest.empty();) {
    const auto row = rest.first(std::min(columns, rest.size()));
    std::string names;
    std::string values;
    for (const Observable& term : row) {
      names += text("{:>{}}", term.unit == "bar" ? term.name + " (bar)" : term.name, column_width);
      values += text("{:{}.5e}", term.value, column_width);
    }
    table += text("{}\n{}\n", names, values);
    rest = rest.subspan(row.size());
  }
  return table;
}

std::string energy_table(std::span<const Observable> energies) {
  return "   Energies (kJ/mol)\n" + term_rows(main_terms(energy_file_terms(energies)));
}

std::string performance_lines(const Timing& timing) {
  return text(
      "               Core t (s)   Wall t (s)        (%)\n"
      "       Time: {:12.3f} {:12.3f} {:10.1f}\n"
      "                 (ns/day)    (hour/ns)  (ms/step)\n"
      "Performance: {:12.3f} {:12.3f} {:10.4f}\n",
      timing.core_seconds, timing.wall_seconds, 100 * timing.core_seconds / timing.wall_seconds, timing.ns_per_day(),
      24 / timing.ns_per_day(), 1e3 * timing.wall_seconds / static_cast<double>(timing.steps));
}

std::string local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  std::array<char, 64> characters{};
  return {characters.data(), std::strftime(characters.data(), characters.size(), "%a %b %e %T %Y", &parts)};
}

}  // namespace octomd
