#include "forces/expanded_ensemble/settings.h"

#include <algorithm>

#include "model/require.h"
#include "model/run_params.h"

namespace octomd {

std::vector<double> ExpandedParams::first_state() const {
  using namespace expanded;
  std::vector<double> state(expanded_table(rules.count, expanded_table_count));
  state[expanded_increment] = rules.first_increment;
  const auto set = [&](int row, const std::vector<double>& values) {
    std::ranges::copy(values, state.begin() + expanded_row(rules.count, row));
  };
  set(expanded_weights, weights);
  set(expanded_free_energies, weights);
  set(expanded_visits, visits);
  set(expanded_histogram, histogram);
  return state;
}

void ExpandedParams::check(const System& /*system*/, const RunParams& params) const {
  constexpr int most_states = 1000, most_repeats = 100'000;
  require(params.free_energy && rules.count >= 1 && rules.count <= most_states,
          "an expanded ensemble needs from 1 to {} lambda states", most_states);
  require(interval > 0, "nstexpanded must be positive");
  const std::vector<double>& temperatures = params.free_energy.value().temperatures;
  require((temperatures.empty() ? temperature : std::ranges::min(temperatures)) > 0,
          "mc-temperature, or those of simulated tempering, must be positive");
  require(rules.repeats >= 1 && rules.repeats <= most_repeats, "lmc-repeats must be from 1 to {}", most_repeats);
  require(rules.offset_range >= 0 && rules.offset_range <= (rules.count - 1) / 2,
          "weight-c-range must be from 0 to {} with {} states", (rules.count - 1) / 2, rules.count);
}

std::vector<std::string> ExpandedParams::unsupported(const System& /*system*/, const RunParams& params) const {
  if (params.traits().has_half_kicks) return {};
  return {"expanded ensembles and simulated tempering with another integrator than md-vv"};
}

}  // namespace octomd
