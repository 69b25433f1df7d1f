#pragma once

#include <string>
#include <vector>

#include "formats/output_file.h"
#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

/// Writes dhdl.xvg, with the legends that `gmx bar` and alchemlyb parse. The file must outlive it.
class DhdlReporter : public Reporter {
 public:
  static bool is_wanted(const RunParams& params) {
    return params.free_energy && params.free_energy->output_interval > 0;
  }

  DhdlReporter(OutputFile& file, const RunParams& params, bool has_legend);

  FrameFields needs(StepPlace place) const override { return {.energies = is_due(place.step, interval_)}; }
  void report(const Frame& frame) override;

 private:
  OutputFile& file_;
  int interval_;
  std::string header_;
  std::vector<std::string> observables_;  ///< One for each column after the time.
};

}  // namespace octomd
