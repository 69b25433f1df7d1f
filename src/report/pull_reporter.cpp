#include "report/pull_reporter.h"

#include <algorithm>

#include "base/text.h"
#include "model/run_params.h"
#include "report/xvg.h"

namespace octomd {

FrameFields PullReporter::needs(StepPlace place) const {
  return {.energies = is_due(place.step, kind_ == Kind::positions ? pull_.position_interval : pull_.force_interval)};
}

void PullReporter::report(const Frame& frame) {
  const std::vector<Column> row = columns(frame);
  std::string lines = has_legend_ && file_.size() == 0 ? header(row) : "";
  lines += text("{:.4f}", frame.time);
  for (const Column& column : row) lines += text("\t{:g}", column.value);
  file_.append(lines + '\n');
}

std::vector<PullReporter::Column> PullReporter::columns(const Frame& frame) const {
  std::vector<Column> row;
  for (std::size_t index = 0; index < pull_.coordinates.size(); ++index) {
    const PullCoordinate& coordinate = pull_.coordinates[index];
    const PullSample& sample = frame.pull.at(index);
    const std::size_t number = index + 1, members = coordinate.groups.size();
    row.push_back({text("{}", number), kind_ == Kind::forces ? sample.force : sample.value});
    if (kind_ == Kind::forces) continue;

    const auto add_vector = [&](const std::string& name, Vec3 value) {
      for (int axis = 0; axis < 3; ++axis) {
        if (coordinate.axes[axis]) row.push_back({text("{} {}{}", number, name, "XYZ"[axis]), value[axis]});
      }
    };
    if (pull_.print_reference) row.push_back({text("{} ref", number), sample.reference});
    for (std::size_t member = 0; pull_.print_components && member < members; member += 2) {
      add_vector(members == 2 ? "d" : text("g {}-{} d", member + 1, member + 2), sample.separations[member / 2]);
    }
    for (std::size_t member = 0; pull_.print_centres && member < members; ++member) {
      add_vector(text("g {} ", member + 1), sample.centres[member]);
    }
  }
  return row;
}

std::string PullReporter::header(const std::vector<Column>& columns) const {
  const bool has_angles = std::ranges::any_of(pull_.coordinates, &PullCoordinate::is_angle);
  const std::string label = kind_ == Kind::positions ? text("Position (nm{})", has_angles ? ", deg" : "")
                                                     : text("Force (kJ/mol/nm{})", has_angles ? ", kJ/mol/rad" : "");
  std::string lines =
      text("@    title \"Pull {}\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"{}\"\n@TYPE xy\n",
           kind_ == Kind::positions ? "COM" : "force", label);
  if (columns.size() == 1) return lines;
  lines += xvg_legend_box;
  for (std::size_t k = 0; k < columns.size(); ++k) lines += text("@ s{} legend \"{}\"\n", k, columns[k].legend);
  return lines;
}

}  // namespace octomd
