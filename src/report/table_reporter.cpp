#include "report/table_reporter.h"

#include "base/text.h"
#include "model/run_params.h"
#include "report/xvg.h"

namespace octomd {
namespace {

std::string table_heading(const ModuleTable& table, const std::vector<ModuleTable::Column>& columns) {
  std::string lines = text("@    title \"{}\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"{}\"\n@TYPE xy\n",
                           table.title, table.axis_label);
  if (columns.size() == 1) return lines;
  lines += xvg_legend_box;
  for (std::size_t k = 0; k < columns.size(); ++k) lines += text("@ s{} legend \"{}\"\n", k, columns[k].legend);
  return lines;
}

}  // namespace

FrameFields TableReporter::needs(StepPlace place) const { return {.energies = is_due(place.step, table_.interval)}; }

void TableReporter::report(const Frame& frame) {
  const std::vector<ModuleTable::Column> row = module_.row(table_.file, frame);
  std::string lines = has_legend_ && file_.size() == 0 ? table_heading(table_, row) : "";
  lines += text("{:.4f}", frame.time);
  for (const ModuleTable::Column& column : row) lines += text("\t{:g}", column.value);
  file_.append(lines + '\n');
}

}  // namespace octomd
