#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/output_file.h"
#include "model/frame.h"
#include "model/pull.h"

namespace octomd {

/// Writes pullx.xvg or pullf.xvg, in the columns that `gmx wham` expects. The arguments must outlive it.
class PullReporter : public Reporter {
 public:
  enum class Kind : std::uint8_t { positions, forces };

  /// With `has_legend`, a file that is empty gets its title and legend before the first row.
  PullReporter(OutputFile& file, const PullParams& pull, Kind kind, bool has_legend)
      : file_(file), pull_(pull), kind_(kind), has_legend_(has_legend) {}

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  struct Column {
    std::string legend;
    double value;
  };
  std::vector<Column> columns(const Frame& frame) const;
  std::string header(const std::vector<Column>& columns) const;

  OutputFile& file_;
  const PullParams& pull_;
  Kind kind_;
  bool has_legend_;
};

}  // namespace octomd
