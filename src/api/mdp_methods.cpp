#include "api/mdp_methods.h"

#include <algorithm>

#include "forces/modules.h"
#include "model/require.h"

namespace octomd {
namespace {

/// A kind that is not given follows fep-lambdas.
void take_lambdas(Settings& settings, FreeEnergyParams& params) {
  constexpr std::array keys = {"fep-lambdas", "mass-lambdas",   "coul-lambdas",
                               "vdw-lambdas", "bonded-lambdas", "restraint-lambdas"};
  std::size_t count = 0;
  for (std::size_t kind = 0; kind < keys.size(); ++kind) {
    const std::vector<double>& values = params.lambdas[kind] = settings.numbers(keys[kind]);
    if (values.empty()) continue;
    require(count == 0 || values.size() == count, "{} has {} states, but another list {}", keys[kind], values.size(),
            count);
    require(std::ranges::min(values) >= 0 && std::ranges::max(values) <= 1, "{} must be from 0 to 1", keys[kind]);
    params.separate_derivative[kind] = true;
    count = values.size();
  }
  params.lambdas[0].resize(count, std::max(params.initial_lambda, 0.0));
  for (std::vector<double>& values : params.lambdas) {
    if (values.empty()) values = params.lambdas[0];
  }
  if (params.initial_lambda >= 0) params.separate_derivative[0] = true;
}

}  // namespace

MultipleTimeStepping take_multiple_time_stepping(Settings& settings) {
  if (!settings.flag("mts")) return {};
  MultipleTimeStepping stepping{.factor = 2};
  settings.choice("mts-levels", {"2"});
  settings.take("mts-level2-factor", stepping.factor);
  std::vector<std::string> forces = settings.words("mts-level2-forces");
  if (forces.empty()) forces = {"longrange-nonbonded"};
  const auto has = [&](const char* name) { return std::erase(forces, name) > 0; };
  stepping = {stepping.factor, has("longrange-nonbonded"), has("nonbonded"), has("pair"), has("dihedral"),
              has("angle")};
  for (const ModuleKind* kind : module_kinds()) {
    if (std::erase(forces, kind->force_name) > 0) stepping.modules.emplace_back(kind->force_name);
  }
  if (!forces.empty()) require(false, "mts-level2-forces has '{}', which is no kind of force", forces[0]);
  return stepping;
}

void take_annealing(Settings& settings, std::vector<TemperatureGroup>& groups) {
  const std::vector<std::string> modes = settings.words("annealing");
  if (modes.empty() || modes == std::vector<std::string>{"no"}) return;
  const std::vector<int> counts = settings.integers("annealing-npoints");
  const std::vector<double> times = settings.numbers("annealing-time"),
                            temperatures = settings.numbers("annealing-temp");
  require(modes.size() == groups.size() && counts.size() == groups.size(),
          "annealing and annealing-npoints need a value for each of tc-grps");
  const char* mismatch = "annealing-time and annealing-temp need as many values as annealing-npoints adds up to";
  std::ptrdiff_t first = 0;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    require(modes[k] == "no" || modes[k] == "single" || modes[k] == "periodic",
            "annealing is '{}', but must be one of no single periodic", modes[k]);
    require(counts[k] >= (modes[k] == "no" ? 0 : 2), "annealing-npoints is {}, which is too few", counts[k]);
    const std::ptrdiff_t end = first + counts[k];
    require(end <= std::min(std::ssize(times), std::ssize(temperatures)), "{}", mismatch);
    if (modes[k] != "no") {
      groups[k].annealing = {modes[k] == "periodic",
                             {times.begin() + first, times.begin() + end},
                             {temperatures.begin() + first, temperatures.begin() + end}};
    }
    first = end;
  }
  require(first == std::ssize(times) && first == std::ssize(temperatures), "{}", mismatch);
}

std::optional<FreeEnergyParams> take_free_energy(Settings& settings) {
  if (!settings.flag("free-energy")) return std::nullopt;
  FreeEnergyParams params{.output_interval = 50};
  settings.take("init-lambda-state", params.initial_state);
  settings.take("init-lambda", params.initial_lambda);
  require((params.initial_state >= 0) != (params.initial_lambda >= 0),
          "free-energy needs either init-lambda or init-lambda-state");
  settings.take("delta-lambda", params.lambda_per_step);
  take_lambdas(settings, params);
  settings.take("calc-lambda-neighbors", params.neighbours);

  SoftCore& core = params.soft_core;
  settings.take_choice("sc-function", {"beutler", "gapsys"}, core.function);
  settings.take("sc-alpha", core.alpha);
  settings.take("sc-power", core.power);
  settings.choice("sc-r-power", {"6"});
  settings.take("sc-sigma", core.sigma);
  // With a single lambda, the charges change while the core is soft.
  core.coulomb = settings.flag("sc-coul") || (params.lambdas[0].empty() && core.alpha > 0);
  settings.take("sc-gapsys-scale-linpoint-lj", core.gapsys_lj_scale);
  settings.take("sc-gapsys-scale-linpoint-q", core.gapsys_coulomb_scale);
  settings.take("sc-gapsys-sigma-lj", core.gapsys_sigma);

  settings.take_interval("nstdhdl", params.output_interval);
  params.print_derivatives = settings.flag("dhdl-derivatives", true);
  params.separate_file = settings.flag("separate-dhdl-file", true);
  settings.take_choice("dhdl-print-energy", {"no", "total", "potential"}, params.printed_energy);
  return params;
}

}  // namespace octomd
