#include "model/perturbation.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"
#include "model/require.h"

namespace octomd {

LambdaRamp lambda_ramp(const RunParams& params, LambdaKind kind) {
  if (!params.free_energy) return {};
  const FreeEnergyParams& settings = *params.free_energy;
  const std::vector<double>& states = settings.lambdas[static_cast<int>(kind)];
  const bool has_state = settings.initial_state >= 0;
  if (settings.lambda_per_step == 0) {
    const double lambda = has_state ? states.at(settings.initial_state) : settings.initial_lambda;
    return {lambda, 0, lambda, lambda};
  }
  if (states.empty()) return {settings.initial_lambda, settings.lambda_per_step, 0, std::numeric_limits<double>::max()};
  const double span = states.back() - states.front();
  const double start = has_state ? states.at(settings.initial_state) : states.front() + settings.initial_lambda * span;
  const auto [low, high] = std::minmax(states.front(), states.back());
  return {start, settings.lambda_per_step * span, low, high};
}

int lambda_state(const RunParams& params, const std::map<std::string, ModuleState>& modules) {
  if (!params.free_energy) return -1;
  const auto entry = modules.find(lambda_state_name);
  if (!params.free_energy->moves || entry == modules.end()) return params.free_energy->initial_state;
  const std::vector<double>& values = entry->second.values;
  require(
      values.size() == 1 && values[0] >= 0 && values[0] < static_cast<double>(params.free_energy->lambdas[0].size()),
      "the run is to continue in a lambda state that the input does not have");
  return static_cast<int>(values[0]);
}

int lambda_state(const RunParams& params, const Frame& frame) {
  const auto entry = frame.samples.find(lambda_state_name);
  return entry != frame.samples.end() ? static_cast<int>(entry->second.front()) : lambda_state(params, State().modules);
}

double lambda_value(const RunParams& params, LambdaKind kind, double step, int state) {
  if (params.free_energy && params.free_energy->moves)
    return params.free_energy->lambdas[static_cast<int>(kind)].at(state);
  return lambda_at(lambda_ramp(params, kind), step);
}

double at_initial_lambda(const RunParams& params, LambdaKind kind, double a, double b) {
  return a + (b - a) * lambda_at(lambda_ramp(params, kind), static_cast<double>(params.first_step));
}

std::vector<int> foreign_states(const FreeEnergyParams& params) {
  const bool all = params.neighbours < 0 || params.moves || params.initial_state < 0;
  std::vector<int> states;
  for (int state = 0; state < std::ssize(params.lambdas[0]); ++state) {
    if (all || std::abs(state - params.initial_state) <= params.neighbours) states.push_back(state);
  }
  return states;
}

bool has_perturbed_atoms(const System& system) {
  return std::ranges::any_of(system.blocks, [&](const MoleculeBlock& block) {
    return block.count > 0 && std::ranges::any_of(system.molecule_types[block.type].atoms, is_perturbed);
  });
}

std::string derivative_name(LambdaKind kind) {
  constexpr std::array<const char*, lambda_kind_count> names{
      "dVremain/dl", "dEkin/dl", "dVcoul/dl", "dVvdw/dl", "dVbonded/dl", "dVrestraint/dl", "dVtemperature/dl"};
  return names[static_cast<int>(kind)];
}

std::string foreign_energy_name(int state) { return text("dH to state {}", state); }

}  // namespace octomd
