#pragma once

#include <cstdint>
#include <vector>

#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

/// Draws velocities from Maxwell's distribution. Virtual sites and frozen axes get none, and if the run removes the
/// motion of the centre of mass, that of the whole system is taken out. Nothing is constrained.
std::vector<Vec3f> maxwell_velocities(const System& system, const RunParams& params, double temperature,
                                      std::uint64_t seed);

}  // namespace octomd
