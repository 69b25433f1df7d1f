#pragma once

#include "formats/output_file.h"
#include "report/dhdl_samples.h"

namespace octomd {

/// Writes dhdl.xvg. The arguments must outlive it.
class DhdlReporter : public Reporter {
 public:
  DhdlReporter(OutputFile& file, const RunParams& params, bool is_rerun, bool has_legend)
      : file_(file), samples_(params, is_rerun), has_legend_(has_legend) {}

  FrameFields needs(StepPlace place) const override { return {.energies = samples_.is_due_at(place.step)}; }

  void report(const Frame& frame) override {
    file_.append((has_legend_ && file_.size() == 0 ? samples_.xvg_header() : "") + samples_.xvg_row(frame));
  }

 private:
  OutputFile& file_;
  DhdlSamples samples_;
  bool has_legend_;
};

}  // namespace octomd
