#include "ensemble/ladder.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "ensemble/shared_settings.h"
#include "model/constant_temperature.h"

namespace octomd {
namespace {

[[noreturn]] void refuse(const std::string& cause, std::string hint = {}) {
  throw Error(ErrorKind::input, "cannot exchange replicas: " + cause, std::move(hint));
}

double temperature_of(const RunParams& params) {
  const double temperature = constant_temperature(params).value_or(0);
  const std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  for (const TemperatureGroup& group : groups) {
    if (!group.annealing.times.empty()) refuse("annealing changes the temperature");
    if (temperature == 0 && group.temperature != groups.front().temperature) {
      refuse("the groups' ref-t differ", "make them equal, or set ensemble-temperature");
    }
  }
  if (temperature > 0) return temperature;
  refuse("there is no thermostat with a positive ref-t, or no ensemble temperature", "set tcoupl, or integrator = sd");
}

/// The mean over the axes that can change.
double pressure_of(const BarostatParams& barostat) {
  if (barostat.kind == BarostatKind::none) return 0;
  if (barostat.geometry == BarostatGeometry::surface_tension) return barostat.pressure[2].z;
  double sum = 0;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (barostat.compressibility[axis][axis] == 0) continue;
    sum += barostat.pressure[axis][axis];
    ++axes;
  }
  return sum / std::max(axes, 1);
}

/// Returns the names of what differs in any replica's potential, and throws if anything else differs.
std::vector<std::string> compare_settings(Ensemble& ensemble, const std::vector<SharedSetting>& own) {
  const std::vector<SharedSetting> all = ensemble.concatenate(own);
  std::vector<std::string> differences;
  for (std::size_t k = 0; k < own.size(); ++k) {
    if (!own[k].is_of_potential && own[k].hash != all[k].hash) {
      refuse(text("this replica differs from the first in {}{}", own[k].name,
                  own[k].is_number ? text(", which is {} here and {} there", own[k].shown(), all[k].shown()) : ""),
             "replicas may differ in ref-t, ref-p and their potential");
    }
    bool differs = false;
    for (std::size_t other = k; other < all.size(); other += own.size()) differs |= all[other].hash != own[k].hash;
    if (differs && own[k].is_of_potential) differences.emplace_back(own[k].name);
  }
  return differences;
}

/// A shell puts folder 10 before folder 2, and such neighbours would hardly ever exchange.
void require_increase(const char* name, double previous, double own) {
  if (own > previous) return;
  refuse(text("the {} is {:g}, after {:g} in the folder before", name, own, previous),
         text("give the folders to -multidir in order of increasing {}", name));
}

}  // namespace

Ladder make_ladder(Ensemble& ensemble, const System& system, const RunParams& params, const State& state,
                   std::int64_t interval, bool has_bias) {
  const auto& free_energy = params.free_energy;
  if (free_energy && free_energy->lambda_per_step != 0) refuse("delta-lambda is not zero");
  for (const auto& module : params.modules) {
    if (module->learns()) refuse(text("{} changes the potential as it learns", module->name()));
  }
  if (const int factor = params.multiple_time_stepping.factor; interval % factor != 0) {
    refuse(text("-replex {} is no multiple of mts-level2-factor, {}", interval, factor));
  }
  const Rung own{temperature_of(params), pressure_of(params.barostat), free_energy ? free_energy->initial_state : -1};
  Ladder ladder{.differences = compare_settings(ensemble, shared_settings(system, params, state))};
  ladder.rungs = ensemble.concatenate(std::vector{own});
  if (std::ranges::count(ensemble.concatenate(std::vector{static_cast<int>(has_bias)}), 1) > 0) {
    ladder.differences.emplace_back("the biases that the host computes");
  }
  const auto varies = [&](auto field) {
    return std::ranges::any_of(ladder.rungs, [&](const Rung& rung) { return rung.*field != own.*field; });
  };
  ladder.in_temperature = varies(&Rung::temperature);
  ladder.in_lambda = varies(&Rung::lambda_state);
  ladder.counts_volume =
      params.barostat.kind != BarostatKind::none && (ladder.in_temperature || varies(&Rung::pressure));
  if (ensemble.index() == 0) {
    if (!ladder.in_temperature && !ladder.in_lambda && ladder.differences.empty()) {
      refuse("all have the same ref-t and the same potential");
    }
    if (ladder.in_temperature && params.thermostat.kind == ThermostatKind::berendsen) {
      refuse("Berendsen's thermostat gives the wrong distribution of energies", "set tcoupl = v-rescale");
    }
  } else if (const Rung& previous = ladder.rungs[ensemble.index() - 1];
             ladder.differences.empty() && ladder.in_temperature != ladder.in_lambda) {
    if (ladder.in_temperature) require_increase("temperature", previous.temperature, own.temperature);
    if (ladder.in_lambda) require_increase("lambda state", previous.lambda_state, own.lambda_state);
  }
  ensemble.barrier();
  return ladder;
}

}  // namespace octomd
