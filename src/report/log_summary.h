#pragma once

#include <optional>
#include <span>
#include <string>

#include "formats/energy_sums.h"
#include "model/frame.h"
#include "model/run_params.h"

// What closes the log of a run of dynamics, in GROMACS's words and columns.
namespace octomd {

/// Follows the energy that should be conserved from the first step to the last.
class DriftReporter : public Reporter {
 public:
  DriftReporter(const RunParams& params, int atom_count, int simulation_part);

  FrameFields needs(StepPlace place) const override { return {.energies = place.is_first || place.is_last}; }
  void report(const Frame& frame) override;

  /// Empty if nothing is conserved, or no time has passed.
  std::string summary() const;

 private:
  struct Point {
    double time, energy;
  };
  const char* term_;
  int atom_count_, simulation_part_;
  std::optional<Point> first_, last_;
};

/// The means of the energies, the box, the tensors and the groups. `means` are the terms of the energy file.
std::string averages_section(const EnergySums& run, std::span<const Observable> means);

}  // namespace octomd
