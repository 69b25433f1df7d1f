#pragma once

#include <utility>

#include "formats/output_file.h"
#include "model/frame.h"
#include "model/module_settings.h"

namespace octomd {

/// Writes one of a module's .xvg files. The file and the module must outlive it.
class TableReporter : public Reporter {
 public:
  /// With `has_legend`, a file that is empty gets its title and legend before the first row.
  TableReporter(OutputFile& file, const ModuleSettings& module, ModuleTable table, bool has_legend)
      : file_(file), module_(module), table_(std::move(table)), has_legend_(has_legend) {}

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  OutputFile& file_;
  const ModuleSettings& module_;
  ModuleTable table_;
  bool has_legend_;
};

}  // namespace octomd
