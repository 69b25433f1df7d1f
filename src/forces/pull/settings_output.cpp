// What pulling writes to the log, and to pullx.xvg and pullf.xvg in the columns that `gmx wham` expects.
#include <algorithm>
#include <span>

#include "forces/pull/layout.h"
#include "forces/pull/settings.h"
#include "model/frame.h"
#include "model/option_lines.h"

namespace octomd {
namespace {

std::string coordinate_lines(const PullCoordinate& coordinate) {
  std::string lines =
      option_line("type", word_for(coordinate.potential, {"umbrella", "constant-force", "flat-bottom",
                                                          "flat-bottom-high", "constraint", "external-potential"})) +
      option_line("geometry", word_for(coordinate.geometry,
                                       {"distance", "direction", "cylinder", "direction-periodic", "direction-relative",
                                        "angle", "dihedral", "angle-axis", "transformation"}));
  if (coordinate.is_transformation()) lines += option_line("expression", coordinate.expression);
  for (int index = 0; const int group : coordinate.groups) lines += option_line(text("group[{}]", index++), group);
  return lines + option_line("dim", yes_or_no(coordinate.axes)) + vector_line("origin", coordinate.origin) +
         vector_line("vec", coordinate.direction) + option_line("init", coordinate.initial) +
         option_line("rate", coordinate.rate) + option_line("k", coordinate.k_a) + option_line("kB", coordinate.k_b);
}

}  // namespace

std::string PullParams::summary() const { return text("Pull coordinates: {}\n", coordinates.size()); }

std::string PullParams::log_lines() const {
  std::string lines =
      option_line("pull-cylinder-r", cylinder_radius) + option_line("pull-print-COM", print_centres) +
      option_line("pull-print-ref-value", print_reference) + option_line("pull-print-components", print_components) +
      option_line("pull-nstxout", position_interval) + option_line("pull-nstfout", force_interval) +
      option_line("pull-pbc-ref-prev-step-com", follows_previous_centre) +
      option_line("pull-xout-average", averages_positions) + option_line("pull-fout-average", averages_forces) +
      option_line("pull-constr-tol", constraint_tolerance) + option_line("pull-ngroups", groups.size()) +
      option_line("pull-ncoords", coordinates.size());
  for (int index = 0; const PullGroup& group : groups) {
    lines += text("   pull-group {}:\n", index++) + option_line("atoms", group.atoms.size(), 5) +
             option_line("weighted", !group.weights.empty(), 5) + option_line("pbcatom", group.reference_atom, 5);
  }
  for (int index = 0; const PullCoordinate& coordinate : coordinates) {
    lines += text("   pull-coord {}:\n", index++) + coordinate_lines(coordinate);
  }
  return lines;
}

std::vector<ModuleTable> PullParams::tables() const {
  const bool has_angles = std::ranges::any_of(coordinates, &PullCoordinate::is_angle);
  return {{"pullx", position_interval, averages_positions ? "Pull Average COM" : "Pull COM",
           text("Position (nm{})", has_angles ? ", deg" : "")},
          {"pullf", force_interval, averages_forces ? "Pull Average force" : "Pull force",
           text("Force (kJ/mol/nm{})", has_angles ? ", kJ/mol/rad" : "")}};
}

std::vector<ModuleTable::Column> PullParams::row(std::string_view file, const Frame& frame) const {
  std::vector<ModuleTable::Column> columns;
  for (std::size_t index = 0; index < coordinates.size(); ++index) {
    const PullCoordinate& coordinate = coordinates[index];
    const auto sample = std::span(frame.samples.at(samples_name)).subspan(index * pull_entry_count);
    const std::size_t number = index + 1, members = coordinate.groups.size();
    if (file == "pullf") {
      columns.push_back({text("{}", number), sample[pull_force_entry]});
      continue;
    }
    const auto add_vector = [&](const std::string& name, std::size_t entry) {
      for (int axis = 0; axis < 3; ++axis) {
        if (coordinate.axes[axis])
          columns.push_back({text("{} {}{}", number, name, "XYZ"[axis]), sample[entry + axis]});
      }
    };
    columns.push_back({text("{}", number), sample[pull_value_entry] * coordinate.unit()});
    if (print_reference && coordinate.potential != PullCoordinate::Potential::external)
      columns.push_back({text("{} ref", number), sample[pull_reference_entry] * coordinate.unit()});
    for (std::size_t member = 0; print_components && member < members; member += 2) {
      add_vector(members == 2 ? "d" : text("g {}-{} d", member + 1, member + 2),
                 pull_separation_entries + 3 * member / 2);
    }
    for (std::size_t member = 0; print_centres && member < members; ++member) {
      add_vector(text("g {} ", member + 1), pull_centre_entries + 3 * member);
    }
  }
  return columns;
}

}  // namespace octomd
