#pragma once

#include <cstdint>
#include <vector>

#include "formats/output_file.h"
#include "model/frame.h"
#include "model/perturbation.h"
#include "model/system.h"
#include "report/output_schedule.h"

// The arguments of each must outlive it.
namespace octomd {

class TrrReporter : public Reporter {
 public:
  TrrReporter(OutputFile& file, const OutputSchedule& schedule, const RunParams& params)
      : file_(file), schedule_(schedule), params_(params) {}

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  OutputFile& file_;
  const OutputSchedule& schedule_;
  const RunParams& params_;
  std::int64_t accepted_steps_ = 0;
};

/// Writes the atoms of `compressed-x-grps`.
class XtcReporter : public Reporter {
 public:
  XtcReporter(OutputFile& file, const OutputSchedule& schedule, const System& system);

  FrameFields needs(StepPlace place) const override { return {.positions = schedule_.xtc(place)}; }
  void report(const Frame& frame) override;

 private:
  OutputFile& file_;
  const OutputSchedule& schedule_;
  const System& system_;
  std::vector<AtomId> atoms_;
  std::vector<Vec3f> positions_;
};

/// Keeps the frame of the last step.
class LastFrameReporter : public Reporter {
 public:
  explicit LastFrameReporter(bool with_velocities) : with_velocities_(with_velocities) {}

  FrameFields needs(StepPlace place) const override {
    return {.energies = place.is_last, .positions = place.is_last, .velocities = place.is_last && with_velocities_};
  }
  void report(const Frame& frame) override {
    frame_ = frame;
    if (!with_velocities_) frame_.velocities.clear();
  }

  const Frame& frame() const { return frame_; }

 private:
  bool with_velocities_;
  Frame frame_;
};

}  // namespace octomd
