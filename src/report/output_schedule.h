#pragma once

#include <cstdint>

#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

enum class RunKind : std::uint8_t { dynamics, minimisation, rerun };

/// What goes into each file at each step, by GROMACS's rules.
struct OutputSchedule {
  RunKind kind = RunKind::dynamics;
  OutputIntervals intervals;
  bool is_restart = false;

  /// Dynamics writes no extra frame at its first or last step. A minimisation ends with its result.
  FrameFields trr(StepPlace place) const {
    const bool is_result = kind == RunKind::minimisation && place.is_last;
    return {.positions = is_result || is_due(place.step, intervals.positions),
            .velocities = kind == RunKind::dynamics && is_due(place.step, intervals.velocities),
            .forces = (is_result && intervals.forces > 0) || is_due(place.step, intervals.forces)};
  }
  bool has_trr() const { return trr({.step = 0, .is_last = true}).any(); }

  bool xtc(StepPlace place) const { return kind == RunKind::dynamics && is_due(place.step, intervals.compressed); }
  bool has_xtc() const { return xtc({.step = 0}); }

  bool energy_frame(StepPlace place) const {
    return kind == RunKind::rerun || place.is_last || is_due(place.step, intervals.energy) ||
           (kind == RunKind::minimisation && place.is_first);
  }

  /// Whether the step counts in averages.
  bool energy_sample(StepPlace place) const {
    return kind == RunKind::rerun || (kind == RunKind::dynamics && is_due(place.step, intervals.energy_calculation));
  }

  bool log(StepPlace place) const {
    return (place.is_first && !is_restart) || place.is_last || is_due(place.step, intervals.log);
  }
};

}  // namespace octomd
