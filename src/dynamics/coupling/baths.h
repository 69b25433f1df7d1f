#pragma once

#include "domain/domain.h"
#include "dynamics/layout.h"
#include "model/run_params.h"

namespace octomd {

#include "dynamics/coupling/layout.inc"

/// The temperature groups' heat baths and annealing schedules, on the device.
struct Baths {
  Baths(Domain& domain, const RunParams& params);

  int count() const { return static_cast<int>(baths.size()); }
  bool is_annealed() const { return points.size() > 0; }

  Buffer<Bath> baths;
  Buffer<AnnealingPoint> points;
};

/// For something that acts every `interval` steps.
CouplingClock coupling_clock(const RunParams& params, int interval);

}  // namespace octomd
