// What an expanded ensemble writes to the log, in the layout that tools know from GROMACS.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "forces/expanded_ensemble/settings.h"
#include "model/frame.h"
#include "model/option_lines.h"
#include "model/perturbation.h"

namespace octomd {
namespace expanded {
namespace {

std::string_view settling_name(const ExpandedRules& rules) {
  return word_for(rules.settling,
                  {"no", "yes", "wl-delta", "number-all-lambda", "number-steps", "number-samples", "count-ratio"});
}

std::string weight_table(const ExpandedRules& rules, const FreeEnergyParams& alchemy, std::span<const double> state,
                         int present) {
  constexpr std::array kind_names{"FEPL", "MassL", "CoulL", "VdwL", "BondL", "RestT", "Temp.(K)"};
  const auto row = [&](int which) { return state.subspan(expanded_row(rules.count, which), rules.count); };
  const bool has_histogram = is_wang_landau(rules.weighting) != 0 && state[expanded_is_settled] == 0;
  const bool has_errors = rules.weighting == weights_least_variance;
  std::string lines = "             MC-lambda information\n";
  if (has_histogram) lines += text("  Wang-Landau incrementor is: {:11.5g}\n", state[expanded_increment]);
  lines += "  N";
  for (int kind = 0; kind < lambda_kind_count; ++kind)
    lines += alchemy.separate_derivative[kind] ? text("{:>7}", kind_names[kind]) : "";
  if (!alchemy.temperatures.empty()) lines += text("{:>10}", kind_names.back());
  lines += has_errors ? "    Count   W(in kT)   G(in kT)  dG(in kT)  dV(in kT)\n" : "    Count   G(in kT)  dG(in kT)\n";
  for (int k = 0; k < rules.count; ++k) {
    lines += text("{:3}", k + 1);
    for (int kind = 0; kind < lambda_kind_count; ++kind)
      lines += alchemy.separate_derivative[kind] ? text(" {:6.3f}", alchemy.lambdas[kind][k]) : "";
    if (!alchemy.temperatures.empty()) lines += text(" {:8.3f}", alchemy.temperatures[k]);
    const int decimals = has_histogram && rules.weighting == weights_weighted_wang_landau ? 3 : 0;
    lines += text(" {:8.{}f} {:10.5f}", row(has_histogram ? expanded_histogram : expanded_visits)[k], decimals,
                  row(expanded_weights)[k]);
    const std::span<const double> rising = row(has_errors ? expanded_free_energies : expanded_weights),
                                  errors = row(expanded_errors);
    const int next = std::min(k + 1, rules.count - 1);
    if (has_errors) lines += text(" {:10.5f}", rising[k]);
    lines += text(" {:10.5f}", rising[next] - rising[k]);
    if (has_errors)
      lines += text(" {:10.5f}", std::sqrt(std::max(errors[next] * errors[next] - errors[k] * errors[k], 0.0)));
    lines += k == present ? " <<\n" : "\n";
  }
  return lines + '\n';
}

std::string transition_matrix(std::string_view title, int count, std::span<const double> moves, bool symmetrises) {
  const auto moves_from = [&](int from) {
    double total = 0;
    for (int to = 0; to < count; ++to) total += moves[from * count + to];
    return total;
  };
  std::vector<double> totals(count);
  std::string lines = text("{:>38}\n", title);
  for (int k = 0; k < count; ++k) {
    totals[k] = moves_from(k);
    lines += text(" {:11}", k + 1);
  }
  for (int from = 0; from < count; ++from) {
    lines += '\n';
    for (int to = 0; to < count; ++to) {
      const double back = symmetrises ? 1 : 0, total = totals[from] + back * totals[to];
      lines += text(" {:11.8f}", total > 0 ? (moves[from * count + to] + back * moves[to * count + from]) / total : 0);
    }
    lines += text(" {:2}", from + 1);
  }
  return lines + "\n\n";
}

}  // namespace
}  // namespace expanded

std::string ExpandedParams::summary() const { return text("Expanded ensemble: {} states\n", rules.count); }

std::string ExpandedParams::log_lines() const {
  return option_line("nstexpanded", interval) +
         option_line("lmc-stats", word_for(rules.weighting, {"no", "metropolis-transition", "barker-transition",
                                                             "minvar", "wang-landau", "weighted-wang-landau"})) +
         option_line("lmc-move", word_for(rules.move, {"no", "metropolis", "barker", "gibbs", "metropolized-gibbs"})) +
         option_line("lmc-weights-equil", expanded::settling_name(rules)) +
         option_line("weight-equil-value", rules.settling_value) + option_line("lmc-seed", rules.seed) +
         option_line("mc-temperature", temperature) + option_line("lmc-repeats", rules.repeats) +
         option_line("lmc-gibbsdelta", rules.gibbs_range) + option_line("lmc-forced-nstart", rules.forced_samples) +
         option_line("symmetrized-transition-matrix", symmetrises) +
         option_line("nst-transition-matrix", matrix_interval) + option_line("mininum-var-min", rules.least_samples) +
         option_line("weight-c-range", rules.offset_range) + option_line("wl-scale", rules.increment_scale) +
         option_line("wl-ratio", rules.histogram_ratio) + option_line("init-wl-delta", rules.first_increment) +
         option_line("wl-oneovert", rules.follows_one_over_t != 0);
}

std::string ExpandedParams::log_entry(const RunParams& params, const Frame& frame, std::int64_t since) const {
  using namespace expanded;
  const std::span<const double> state = frame.modules.at(state_name);
  std::string lines;
  if (const auto step = static_cast<std::int64_t>(state[expanded_settling_step]); step != 0 && step > since) {
    lines = text("Step {}: Weights have equilibrated, using criteria: {}\n\n", step, settling_name(rules));
  }
  lines += weight_table(rules, params.free_energy.value(), state, lambda_state(params, frame));
  if (frame.place.step == 0 || !is_due(frame.place.step, matrix_interval)) return lines;
  return lines +
         transition_matrix("Transition Matrix", rules.count,
                           state.subspan(expanded_table(rules.count, expanded_expected_moves)), symmetrises) +
         transition_matrix("Empirical Transition Matrix", rules.count,
                           state.subspan(expanded_table(rules.count, expanded_actual_moves)), symmetrises);
}

}  // namespace octomd
