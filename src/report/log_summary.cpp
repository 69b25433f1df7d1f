#include "report/log_summary.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "report/log.h"

namespace octomd {
namespace {

using Terms = std::span<const Observable>;

std::vector<Observable> starting_with(Terms terms, std::string_view start) {
  std::vector<Observable> found;
  for (const Observable& term : terms) {
    if (term.name.starts_with(start)) found.push_back(term);
  }
  return found;
}

std::string named_rows(Terms terms) { return terms.empty() ? "" : term_rows(terms) + '\n'; }

std::string rows_of_three(std::string_view title, Terms terms) {
  if (terms.empty()) return "";
  std::string lines = text("   {}\n", title);
  for (int count = 0; const Observable& term : terms)
    lines += text("{:15.5e}{}", term.value, ++count % 3 == 0 ? "\n" : "");
  return lines + '\n';
}

/// The file has a run of terms for each pair of groups, from "Coul-SR:A-B" to "LJ-14:A-B".
std::string group_table(Terms terms) {
  std::string heading;
  std::string rows;
  int row_count = 0;
  for (const Observable& term : terms) {
    const std::size_t colon = term.name.find(':');
    const std::string part = term.name.substr(0, colon);
    if (colon == std::string::npos || !(part.starts_with("Coul-") || part.starts_with("LJ-"))) continue;
    if (part == "Coul-SR") {
      rows += text("\n{:>15}", term.name.substr(colon + 1));
      ++row_count;
    }
    if (row_count == 1) heading += text("{:>15}", part);
    rows += text("{:15.5e}", term.value);
  }
  return rows.empty() ? "" : text("  Epot (kJ/mol){}{}\n\n", heading, rows);
}

}  // namespace

DriftReporter::DriftReporter(const RunParams& params, int atom_count, int simulation_part)
    : atom_count_(atom_count), simulation_part_(simulation_part) {
  const bool is_coupled = params.thermostat.kind != ThermostatKind::none ||
                          params.barostat.kind != BarostatKind::none || params.traits().is_stochastic;
  term_ = is_coupled ? "Conserved En." : "Total Energy";
}

void DriftReporter::report(const Frame& frame) {
  const double* energy = frame.energy(term_);
  if (energy == nullptr) return;
  last_ = {frame.time, *energy};
  if (!first_) first_ = last_;
}

std::string DriftReporter::summary() const {
  if (!first_ || !last_ || last_->time <= first_->time) return "";
  const double length = last_->time - first_->time;
  return text(
      "\nEnergy conservation over simulation part #{} of length {:g} ps, time {:g} to {:g} ps\n"
      "  Conserved energy drift: {:.2e} kJ/mol/ps per atom\n\n",
      simulation_part_, length, first_->time, last_->time, (last_->energy - first_->energy) / length / atom_count_);
}

std::string averages_section(const EnergySums& run, Terms means) {
  if (run.samples == 0) return "";
  std::vector<Observable> box = starting_with(means, "Box-");
  std::erase_if(box, [](const Observable& term) { return term.name.starts_with("Box-Vel"); });
  std::vector<Observable> temperatures = starting_with(means, "T-");
  if (temperatures.size() == 1) temperatures.clear();
  return text(
             "\n\t<======  ###############  ==>\n\t<====  A V E R A G E S  ====>\n\t<==  ###############  ======>\n\n"
             "\tStatistics over {} steps using {} frames\n\n{}\n",
             run.steps, run.samples, energy_table(means)) +
         named_rows(box) + rows_of_three("Total Virial (kJ/mol)", starting_with(means, "Vir-")) +
         rows_of_three("Pressure (bar)", starting_with(means, "Pres-")) +
         rows_of_three("Total Dipole (D)", starting_with(means, "Mu-")) + group_table(means) + named_rows(temperatures);
}

}  // namespace octomd
