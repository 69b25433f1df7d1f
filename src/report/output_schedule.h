#pragma once

#include <cstdint>
#include <variant>

#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

enum class RunKind : std::uint8_t { dynamics, minimisation, rerun };

/// What goes into each file at each step, by GROMACS's rules. A minimisation's last step is its result.
struct OutputSchedule {
  OutputSchedule(RunKind run_kind, const RunParams& params, bool restarts)
      : kind(run_kind),
        intervals(params.output),
        is_restart(restarts),
        has_chain_variables(params.thermostat.print_chain_variables) {
    const auto* minimisation = std::get_if<Minimisation>(&params.method);
    is_steepest_descent = kind == RunKind::minimisation && minimisation != nullptr &&
                          minimisation->method == Minimisation::Method::steepest_descent;
  }

  RunKind kind;
  OutputIntervals intervals;
  bool is_restart, has_chain_variables;
  bool is_steepest_descent = false;  ///< It has energies at every step that it accepts, and its intervals count those.

  /// Dynamics writes no extra frame at its first or last step.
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
    return has_energies(place, intervals.energy, kind == RunKind::minimisation);
  }
  bool log(StepPlace place) const { return has_energies(place, intervals.log, !is_restart); }

  /// Whether the step counts in averages.
  bool energy_sample(StepPlace place) const {
    return kind == RunKind::rerun || (kind == RunKind::dynamics && is_due(place.step, intervals.energy_calculation));
  }

 private:
  bool has_energies(StepPlace place, int interval, bool has_first) const {
    if (is_steepest_descent) return !place.is_last;
    return kind == RunKind::rerun || place.is_last || (has_first && place.is_first) || is_due(place.step, interval);
  }
};

}  // namespace octomd
