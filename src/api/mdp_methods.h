#pragma once

#include "api/settings.h"
#include "model/prepare.h"

// The .mdp options of single methods. Those of a method that is off are not taken, and so are refused.
namespace octomd {

MultipleTimeStepping take_multiple_time_stepping(Settings& settings);
void take_annealing(Settings& settings, std::vector<TemperatureGroup>& groups);
std::optional<FreeEnergyParams> take_free_energy(Settings& settings);

}  // namespace octomd
