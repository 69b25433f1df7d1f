#pragma once

#include <optional>
#include <variant>

#include "model/run_params.h"

namespace octomd {

/// The temperature of the ensemble, if there is one that stays the same throughout the run.
inline std::optional<double> constant_temperature(const RunParams& params) {
  if (params.barostat.ensemble_temperature) return params.barostat.ensemble_temperature;
  const std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  const bool has_bath =
      params.thermostat.kind != ThermostatKind::none || std::holds_alternative<StochasticDynamics>(params.method);
  if (!has_bath || groups.empty() || !groups[0].annealing.times.empty()) return std::nullopt;
  return groups[0].temperature;
}

}  // namespace octomd
