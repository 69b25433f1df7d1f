#include "ensemble/ladder.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "model/constant_temperature.h"

namespace octomd {
namespace {

[[noreturn]] void refuse(const std::string& cause, std::string hint = {}) {
  throw Error(ErrorKind::input, "cannot exchange replicas: " + cause, std::move(hint));
}

double temperature_of(const RunParams& params) {
  const std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  for (const TemperatureGroup& group : groups) {
    if (!group.annealing.times.empty()) refuse("annealing changes the temperature");
    if (!params.barostat.ensemble_temperature && group.temperature != groups.front().temperature) {
      refuse("the groups' ref-t differ", "make them equal, or set ensemble-temperature");
    }
  }
  const double temperature = constant_temperature(params).value_or(0);
  if (!(temperature > 0)) refuse("there is no thermostat with a positive ref-t", "set tcoupl, or integrator = sd");
  return temperature;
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

/// Something that must be the same in all replicas.
struct Setting {
  const char* name;
  std::vector<double> values;
  bool is_shown = false;  ///< It is one number that means something to the user.
};

std::vector<Setting> shared_settings(const System& system, const RunParams& params, const State& state) {
  const auto number = [](const char* name, auto value) { return Setting{name, {static_cast<double>(value)}, true}; };
  const auto choice = [](const char* name, auto value) { return Setting{name, {static_cast<double>(value)}}; };
  Setting masses{"the atoms' masses"};
  Setting charges{"the atoms' charges"};
  system.for_each_atom([&](const Atom& atom, AtomId) {
    masses.values.insert(masses.values.end(), {atom.a.mass, atom.b.mass});
    charges.values.insert(charges.values.end(), {atom.a.charge, atom.b.charge});
  });
  Setting pull{"the pull potentials"};
  for (const PullCoordinate& coordinate : params.pull.coordinates) {
    pull.values.insert(pull.values.end(), {coordinate.initial, coordinate.rate, coordinate.k_a, coordinate.k_b});
  }
  const FreeEnergyParams free_energy = params.free_energy.value_or(FreeEnergyParams{});
  Setting lambdas{"the lambda vectors"};
  for (const auto& values : free_energy.lambdas)
    lambdas.values.insert(lambdas.values.end(), values.begin(), values.end());
  const bool has_tension = params.barostat.geometry == BarostatGeometry::surface_tension;
  return {number("the number of atoms", system.atom_count()),
          number("the first step", state.step),
          number("the last step", params.step_count < 0 ? -1 : params.first_step + params.step_count),
          choice("integrator", params.method.index()),
          choice("tcoupl", params.thermostat.kind),
          number("the number of temperature groups", params.thermostat.groups.size()),
          number("nh-chain-length", params.thermostat.chain_length),
          choice("pcoupl", params.barostat.kind),
          choice("pcoupltype", params.barostat.geometry),
          number("the surface tension", has_tension ? params.barostat.pressure[0].x : 0),
          choice("free-energy", params.free_energy.has_value()),
          number("init-lambda", free_energy.initial_lambda),
          lambdas,
          masses,
          charges,
          pull};
}

void require_shared(Ensemble& ensemble, const std::vector<Setting>& settings) {
  struct Summary {
    std::size_t hash;
    double value;
  };
  std::vector<Summary> own;
  for (const Setting& setting : settings) {
    const std::string_view bytes(reinterpret_cast<const char*>(setting.values.data()),
                                 std::span(setting.values).size_bytes());
    own.push_back({std::hash<std::string_view>()(bytes), setting.is_shown ? setting.values.front() : 0});
  }
  const std::vector<Summary> first = ensemble.concatenate(ensemble.index() == 0 ? own : std::vector<Summary>());
  for (std::size_t k = 0; k < own.size(); ++k) {
    if (own[k].hash == first[k].hash) continue;
    refuse(text("this replica differs from the first in {}{}", settings[k].name,
                settings[k].is_shown ? text(", which is {} here and {} there", own[k].value, first[k].value) : ""),
           "replicas may differ in ref-t, ref-p and init-lambda-state");
  }
}

/// A shell puts folder 10 before folder 2, and such neighbours would hardly ever exchange.
void require_increase(const char* name, double previous, double own) {
  if (own > previous) return;
  refuse(text("the {} is {:g}, after {:g} in the folder before", name, own, previous),
         text("give the folders to -multidir in order of increasing {}", name));
}

}  // namespace

Ladder make_ladder(Ensemble& ensemble, const System& system, const RunParams& params, const State& state,
                   std::int64_t interval) {
  const auto& free_energy = params.free_energy;
  if (free_energy && free_energy->lambda_per_step != 0) refuse("delta-lambda is not zero");
  if (const int factor = params.multiple_time_stepping.factor; interval % factor != 0) {
    refuse(text("-replex {} is no multiple of mts-level2-factor, {}", interval, factor));
  }
  const Rung own{temperature_of(params), pressure_of(params.barostat), free_energy ? free_energy->initial_state : -1};
  require_shared(ensemble, shared_settings(system, params, state));

  Ladder ladder{ensemble.concatenate(std::vector{own})};
  const auto varies = [&](auto field) {
    return std::ranges::any_of(ladder.rungs, [&](const Rung& rung) { return rung.*field != own.*field; });
  };
  ladder.in_temperature = varies(&Rung::temperature);
  ladder.in_lambda = varies(&Rung::lambda_state);
  ladder.counts_volume =
      params.barostat.kind != BarostatKind::none && (ladder.in_temperature || varies(&Rung::pressure));
  if (ensemble.index() == 0) {
    if (!ladder.in_temperature && !ladder.in_lambda) refuse("all have the same ref-t and init-lambda-state");
    if (ladder.in_temperature && params.thermostat.kind == ThermostatKind::berendsen) {
      refuse("Berendsen's thermostat gives the wrong distribution of energies", "set tcoupl = v-rescale");
    }
  } else if (const Rung& previous = ladder.rungs[ensemble.index() - 1]; ladder.in_temperature != ladder.in_lambda) {
    if (ladder.in_temperature) require_increase("temperature", previous.temperature, own.temperature);
    if (ladder.in_lambda) require_increase("lambda state", previous.lambda_state, own.lambda_state);
  }
  ensemble.barrier();
  return ladder;
}

}  // namespace octomd
