// What AWH writes to the log, and to the .edr file in the arrays that `gmx awh` expects.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "forces/awh/settings.h"
#include "model/frame.h"
#include "model/option_lines.h"
#include "model/run_params.h"

namespace octomd {
namespace {

using Values = std::vector<double>;

template <typename ValueAt>
Values at_each_point(const awh::AwhShape& shape, ValueAt value_at) {
  Values values(shape.point_count);
  for (int point = 0; point < shape.point_count; ++point) values[point] = value_at(point);
  return values;
}

Values with_mean_one(std::span<const double> values) {
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  Values scaled(values.size());
  if (mean > 0) std::ranges::transform(values, scaled.begin(), [&](double value) { return value / mean; });
  return scaled;
}

/// Outside the target it is zero too.
Values with_lowest_zero(Values values, std::span<const double> target) {
  double lowest = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < values.size(); ++k) lowest = target[k] > 0 ? std::min(lowest, values[k]) : lowest;
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = target[k] > 0 ? values[k] - lowest : 0;
  return values;
}

std::string bias_lines(const AwhBias& bias, int number) {
  const auto line = [&](std::string_view option, const auto& value) {
    return option_line(text("awh{}-{}", number, option), value);
  };
  std::string lines =
      line("error-init", bias.initial_error) + line("growth", bias.has_initial_stage ? "exp-linear" : "linear") +
      line("growth-factor", bias.growth_factor) + line("equilibrate-histogram", bias.equilibrates_histogram) +
      line("histogram-tolerance", bias.histogram_tolerance) +
      line("target", word_for(bias.target, {"constant", "cutoff", "boltzmann", "local-boltzmann"})) +
      line("target-beta-scaling", bias.target_scaling) + line("target-cutoff", bias.target_cutoff) +
      line("target-metric-scaling", bias.follows_metric) + line("target-metric-scaling-limit", bias.metric_limit) +
      line("user-data", bias.has_user_data) + line("share-group", bias.share_group) +
      line("ndim", bias.dimensions.size());
  for (int d = 0; const AwhDimension& dimension : bias.dimensions) {
    ++d;
    const auto add = [&](std::string_view option, double value) { lines += line(text("dim{}-{}", d, option), value); };
    if (dimension.is_lambda) lines += line(text("dim{}-coord-provider", d), "fep-lambda");
    add("coord-index", dimension.coordinate + 1);
    add("start", dimension.start);
    add("end", dimension.end);
    add("period", dimension.period);
    add("force-constant", dimension.force_constant);
    add("diffusion", dimension.diffusion);
    add("cover-diameter", dimension.cover_diameter);
  }
  return lines;
}

}  // namespace

std::string AwhParams::summary() const { return text("AWH biases: {}\n", biases.size()); }

std::string AwhParams::log_lines() const {
  std::string lines = option_line("awh-potential", is_convolved ? "convolved" : "umbrella") +
                      option_line("awh-seed", seed) + option_line("awh-nstout", output_interval) +
                      option_line("awh-nstsample", sample_interval) +
                      option_line("awh-nsamples-update", samples_per_update) +
                      option_line("awh-share-multisim", shares_biases) + option_line("awh-nbias", biases.size());
  for (int number = 0; const AwhBias& bias : biases) lines += bias_lines(bias, ++number);
  return lines;
}

std::string AwhParams::log_entry(const RunParams& params, const Frame& frame, std::int64_t since) const {
  std::string lines;
  for (int bias = 0; bias < std::ssize(biases); ++bias) {
    const Values& state = frame.modules.at(state_name(bias));
    const auto step = static_cast<std::int64_t>(state[awh::awh_covering_step]);
    // Walkers update after the step's frame.
    if (step == 0 || step < since + (biases[bias].walkers.empty() ? 1 : 0)) continue;
    const double time = params.time_at(step);
    lines += text("awh{}: covering at t = {:g} ps, {:g} in all.\n", bias + 1, time, state[awh::awh_coverings]);
    if (state[awh::awh_is_initial] == 0)
      lines += text("awh{}: out of the initial stage at t = {:g}.\n", bias + 1, time);
  }
  return lines.empty() ? lines : lines + '\n';
}

ModuleBlock AwhParams::block(const RunParams& params, const Frame& frame) const {
  using namespace awh;
  constexpr int block_id = 7;
  ModuleBlock block{block_id};
  for (int bias = 0; bias < std::ssize(biases); ++bias) {
    const AwhShape grid = shape(params, bias);
    const Values& state = frame.modules.at(state_name(bias));
    const std::span<const double> target = column(grid, state, awh_target);
    const auto add = [&](Values values) { block.arrays.push_back(std::move(values)); };
    const double error = biases[bias].initial_error / grid.thermal_energy *
                         std::sqrt(initial_histogram_size(params, bias) / state[awh_histogram_size]);
    constexpr double single_arrays = 7;
    add({single_arrays + grid.axis_count + tensor_size(&grid), error, state[awh_log_sample_weight]});
    for (int d = 0; d < grid.axis_count; ++d) {
      add(at_each_point(
          grid, [&](int point) { return value_along(&grid, d, point) * unit(params, biases[bias].dimensions[d]); }));
    }
    add(with_lowest_zero(at_each_point(grid, [&](int point) { return -column(grid, state, awh_log_pmf_sum)[point]; }),
                         target));
    add(with_lowest_zero(convolved(grid, state, awh_bias), target));
    for (const int which : {awh_total_visits, awh_total_weight, awh_target})
      add(with_mean_one(column(grid, state, which)));
    add(with_mean_one(at_each_point(grid, [&](int point) { return friction_metric(&grid, state.data(), point); })));
    for (int element = 0; element < tensor_size(&grid); ++element) {
      add(at_each_point(grid, [&](int point) { return friction_at(&grid, state.data(), point, element); }));
    }
  }
  return block;
}

}  // namespace octomd
