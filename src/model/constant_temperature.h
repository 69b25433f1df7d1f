#pragma once

#include <optional>

#include "model/run_params.h"

namespace octomd {

/// The temperature of the ensemble, if there is one that stays the same throughout the run. An ensemble temperature
/// of 0 says that there is none.
inline std::optional<double> constant_temperature(const RunParams& params) {
  if (params.free_energy && !params.free_energy->temperatures.empty()) return std::nullopt;
  if (const auto stated = params.barostat.ensemble_temperature) return *stated > 0 ? stated : std::nullopt;
  const std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  const bool has_bath = params.thermostat.kind != ThermostatKind::none || params.traits().is_stochastic;
  if (!has_bath || groups.empty()) return std::nullopt;
  for (const TemperatureGroup& group : groups) {
    if (!group.annealing.times.empty() || group.temperature != groups[0].temperature) return std::nullopt;
  }
  return groups[0].temperature;
}

}  // namespace octomd
