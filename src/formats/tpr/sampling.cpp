#include "formats/tpr/sampling.h"

#include <algorithm>
#include <array>

#include "forces/awh/settings.h"
#include "forces/expanded_ensemble/settings.h"

namespace octomd::tpr {
namespace {

AwhBias read_awh_bias(Stream& in) {
  AwhBias bias;
  bias.target = static_cast<AwhBias::Target>(in.index(4, "awh-target"));
  bias.target_scaling = in.precise_number();
  bias.target_cutoff = in.precise_number();
  bias.has_initial_stage = in.index(2, "awh-growth") == 0;
  if (in.has(awh_growth_factor)) bias.growth_factor = in.precise_number();
  bias.has_user_data = in.int32() != 0;
  if (in.has(awh_metric_scaling)) {
    bias.follows_metric = in.flag();
    bias.metric_limit = in.precise_number();
  }
  bias.initial_error = in.precise_number();
  bias.dimensions.resize(in.count(64));
  bias.share_group = in.int32();
  bias.equilibrates_histogram = in.flag();
  if (in.has(awh_histogram_tolerance)) bias.histogram_tolerance = in.precise_number();
  for (AwhDimension& dimension : bias.dimensions) {
    dimension.is_lambda = in.index(2, "awh-dim-coord-provider") == 1;
    dimension.coordinate = in.int32();
    for (double* value : {&dimension.start, &dimension.end, &dimension.period, &dimension.force_constant,
                          &dimension.diffusion, &dimension.initial, &dimension.cover_diameter}) {
      *value = in.precise_number();
    }
    // An angle's was in radians then.
    if (!in.has(short_thole) && dimension.cover_diameter != 0)
      in.refuse("awh-dim-cover-diameter in a .tpr from before GROMACS 2022");
  }
  return bias;
}

}  // namespace

void read_expanded_ensemble(Stream& in, FreeEnergyParams& states, ModuleList& modules) {
  const auto count = static_cast<int>(states.lambdas[0].size());
  if (in.flag()) {
    in.skip_fields("irr");  // How grompp has spaced them.
    states.temperatures = in.numbers(count);
  }
  states.moves = in.flag();
  if (!states.moves && !states.temperatures.empty()) in.refuse("simulated-tempering without an expanded ensemble");
  if (!states.moves) return;
  ExpandedParams own;
  expanded::ExpandedRules& rules = own.rules;
  rules.count = count;
  own.weights = in.numbers(count);
  if (count > 0 && !in.has(histogram_counts)) in.flag();
  own.interval = in.int32();
  rules.move = in.index(expanded::move_metropolized_gibbs + 1, "lmc-move");
  states.prints_state = rules.move != expanded::move_never;
  rules.weighting = in.index(expanded::weights_weighted_wang_landau + 1, "lmc-stats");
  rules.repeats = in.int32();
  rules.gibbs_range = std::min(in.int32(), count);
  rules.forced_samples = in.int32();
  if (expanded::is_wang_landau(rules.weighting) != 0) rules.forced_samples = 0;
  rules.seed = in.int32();
  own.temperature = in.number();
  own.symmetrises = in.flag();
  own.matrix_interval = std::max(in.int32(), 0);
  rules.least_samples = in.int32();
  rules.offset_range = in.int32();
  rules.increment_scale = in.number();
  rules.histogram_ratio = in.number();
  rules.first_increment = in.number();
  rules.follows_one_over_t = in.flag() ? 1 : 0;
  std::array<double, expanded::settle_by_flatness + 1> values{};
  rules.settling = in.index(values.size(), "lmc-weights-equil");
  for (const int rule : {expanded::settle_by_steps, expanded::settle_by_samples, expanded::settle_by_visits})
    values[rule] = in.int32();
  for (const int rule : {expanded::settle_by_increment, expanded::settle_by_flatness}) values[rule] = in.number();
  rules.settling_value = values[rules.settling];
  if (in.has(histogram_counts)) {
    own.visits = in.numbers(count);
    own.histogram = in.numbers(count);
  }
  modules.add(std::move(own));
}

void read_awh(Stream& in, RunParams& params) {
  if (!in.flag()) return in.idle_word("awh", "false");
  AwhParams own;
  own.biases.resize(in.count(64));
  own.output_interval = in.interval();
  own.seed = in.int64();
  own.sample_interval = in.int32();
  own.samples_per_update = in.int32();
  own.is_convolved = in.index(2, "awh-potential") == 0;
  own.shares_biases = in.flag();
  for (AwhBias& bias : own.biases) bias = read_awh_bias(in);
  if (own.has_lambda() && params.free_energy) {
    if (params.free_energy->moves) in.refuse("awh on lambda in an expanded ensemble");
    params.free_energy->moves = params.free_energy->prints_state = true;
  }
  params.modules.add(std::move(own));
}

}  // namespace octomd::tpr
