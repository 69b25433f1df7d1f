#pragma once

#include <cstdint>
#include <vector>

#include "engine/simulation.h"
#include "formats/tpr.h"

namespace octomd::testing {

/// Keeps the frames of every so many steps, and that of the last.
class Recorder : public Reporter {
 public:
  explicit Recorder(int interval, FrameFields fields = {true, true, true, true})
      : interval_(interval), fields_(fields) {}

  FrameFields needs(StepPlace place) const override {
    return place.is_last || is_due(place.step, interval_) ? fields_ : FrameFields{};
  }
  void report(const Frame& frame) override { frames.push_back(frame); }
  std::vector<std::int64_t> steps() const;

  std::vector<Frame> frames;

 private:
  int interval_;
  FrameFields fields_;
};

/// Takes steps from the input's state, and leaves the state after them in its place.
std::vector<Frame> run(Device& device, TprFile& input, int steps, Recorder recorder = Recorder(0),
                       const EngineOptions& options = {.tune_pme = false});

/// The forces and potential energies of the input's state, and its virial's trace as "Virial".
Frame evaluate(Device& device, const TprFile& input);

/// The root mean square of the differences, over that of `exact`.
double relative_error(const std::vector<Vec3f>& values, const std::vector<Vec3f>& exact);

}  // namespace octomd::testing
