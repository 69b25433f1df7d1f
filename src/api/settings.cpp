#include "api/settings.h"

#include <vector>

#include "base/text.h"
#include "model/pme_grid.h"

namespace octomd {
namespace {

void take_coupling(Settings& settings, RunParams& params) {
  std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  BarostatParams& barostat = params.barostat;
  if (params.thermostat.kind != ThermostatKind::none || params.traits().is_stochastic) {
    const std::vector<double> temperatures = settings.numbers("ref-t", groups.size());
    for (std::size_t k = 0; k < temperatures.size(); ++k) {
      groups[k].temperature = temperatures[k];
      groups[k].annealing = {};
      barostat.ensemble_temperature.reset();
    }
    const std::vector<double> times = settings.numbers("tau-t", groups.size());
    for (std::size_t k = 0; k < times.size(); ++k) groups[k].tau = times[k];
  }
  if (barostat.kind == BarostatKind::none) return;
  settings.take("tau-p", barostat.tau);
  if (barostat.kind == BarostatKind::monte_carlo) {
    settings.take("mc-energy-times-volume", barostat.energy_times_volume);
    if (double temperature = 0; settings.take("ensemble-temperature", temperature)) {
      if (temperature <= 0) refuse_setting("ensemble-temperature", text("{}", temperature), "positive");
      barostat.ensemble_temperature = temperature;
    }
  }
  const bool is_isotropic = barostat.geometry == BarostatGeometry::isotropic;
  if (!is_isotropic && barostat.geometry != BarostatGeometry::semi_isotropic) return;
  if (const std::vector<double> p = settings.numbers("ref-p", is_isotropic ? 1 : 2); !p.empty()) {
    barostat.pressure = {{{p.front(), 0, 0}, {0, p.front(), 0}, {0, 0, p.back()}}};
  }
}

}  // namespace

DeviceChoice take_device_choice(Settings& settings) {
  // The threads of the program around us are not ours to move.
  DeviceChoice choice{.backend = settings.word("backend").value_or("auto"), .threads = {.pinning = Pinning::off}};
  choice.reproducible = settings.choice("reprod", {"no", "yes"}) == 1;
  if (int index = 0; settings.take("gpu_id", index)) choice.index = index;
  if (int count = 0; settings.take("nt", count)) {
    constexpr int most_threads = 4096;
    if (count < 1 || count > most_threads) refuse_setting("nt", text("{}", count), text("from 1 to {}", most_threads));
    choice.threads.count = count;
  }
  return choice;
}

EngineOptions take_engine_options(Settings& settings) {
  return {.tune_pme = settings.choice("tunepme", {"no", "yes"}) != 0, .expects_short_calls = true};
}

void take_output_intervals(Settings& settings, OutputIntervals& output) {
  settings.take_interval("nstxout", output.positions);
  settings.take_interval("nstvout", output.velocities);
  settings.take_interval("nstfout", output.forces);
  settings.take_interval("nstxout-compressed", output.compressed);
  settings.take_interval("nstenergy", output.energy);
  settings.take_interval("nstlog", output.log);
}

void take_pair_potentials(Settings& settings, NonbondedParams& pairs) {
  settings.take_choice("coulombtype", {"Cut-off", "Reaction-Field", "PME"}, pairs.coulomb);
  pairs.coulomb_shifted = settings.choice("coulomb-modifier", {"None", "Potential-shift"}) != 0;
  settings.take("epsilon-r", pairs.epsilon_r);
  settings.take("epsilon-rf", pairs.epsilon_rf);
  settings.take_choice("vdw-modifier", {"None", "Potential-shift", "Force-switch", "Potential-switch"},
                       pairs.lj_modifier);
  settings.take("rvdw-switch", pairs.lj_switch);
  settings.take_choice("DispCorr", {"no", "Ener", "EnerPres", "AllEner", "AllEnerPres"}, pairs.dispersion_correction);
}

void take_run_settings(Settings& settings, RunParams& params) {
  settings.take("ld-seed", params.seed);
  take_output_intervals(settings, params.output);
  take_coupling(settings, params);
  if (const std::size_t count = params.formula_globals.size(); count > 0) {
    if (auto values = settings.numbers("formula-globals", count, false); !values.empty())
      params.formula_globals = std::move(values);
  }
  for (const auto& module : params.modules) module->change(settings);
  if (!params.free_energy || params.free_energy->moves) return;
  if (params.free_energy->initial_state >= 0) {
    int& state = params.free_energy->initial_state;
    const auto count = std::ssize(params.free_energy->lambdas[0]);
    if (settings.take("init-lambda-state", state) && (state < 0 || state >= count)) {
      refuse_setting("init-lambda-state", text("{}", state), text("from 0 to {}", count - 1));
    }
  } else {
    settings.take("init-lambda", params.free_energy->initial_lambda);
  }
}

RunParams take_nonbonded_settings(Settings& settings, const Box& box) {
  RunParams params;
  NonbondedParams& pairs = params.nonbonded;
  take_pair_potentials(settings, pairs);
  settings.take("rcoulomb", pairs.coulomb_cutoff);
  pairs.lj_cutoff = pairs.coulomb_cutoff;
  if (settings.take("rvdw", pairs.lj_cutoff) && pairs.lj_cutoff > pairs.coulomb_cutoff) {
    refuse_setting("rvdw", text("{}", pairs.lj_cutoff), "at most rcoulomb");
  }
  settings.take("ewald-rtol", params.pme.tolerance);
  settings.take("pme-order", params.pme.order);
  double spacing = 0.12;
  if (settings.take("fourierspacing", spacing) && spacing <= 0)
    refuse_setting("fourierspacing", text("{}", spacing), "positive");
  for (int axis = 0; axis < 3; ++axis) params.pme.grid[axis] = pme_grid_points(length(box[axis]), spacing);
  return params;
}

}  // namespace octomd
