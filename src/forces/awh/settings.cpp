#include "forces/awh/settings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/fingerprint.h"
#include "base/units.h"
#include "forces/pull/layout.h"
#include "forces/pull/settings.h"
#include "model/constant_temperature.h"
#include "model/require.h"

namespace octomd {
namespace {

constexpr int most_points = 1'000'000;

double thermal_energy(const RunParams& params) { return units::boltzmann * constant_temperature(params).value_or(0); }

/// In the kernels' units. Whole degrees put the number of points on the edge of a rounding, and a checkpoint needs
/// GROMACS's number, so the order of operations matters here.
struct Interval {
  Interval(const RunParams& params, const AwhDimension& dimension)
      : scale(AwhParams::unit(params, dimension) == 1 ? 1 : std::numbers::pi / 180),
        origin(dimension.start * scale),
        period(dimension.period * scale),
        length(dimension.end * scale - origin + (dimension.end < dimension.start ? period : 0)) {}

  double scale, origin, period, length;
};

int lambda_count(const RunParams& params) {
  return params.free_energy ? static_cast<int>(params.free_energy->lambdas[0].size()) : 0;
}

/// The length in standard deviations of the umbrella, rounded up.
double width_count(const RunParams& params, const AwhDimension& dimension) {
  return std::ceil(Interval(params, dimension).length * std::sqrt(dimension.force_constant / thermal_energy(params)));
}

awh::AwhAxis axis_of(const RunParams& params, const AwhDimension& dimension) {
  const auto [scale, origin, period, length] = Interval(params, dimension);
  awh::AwhAxis axis{.spacing = 1, .count = lambda_count(params), .window = lambda_count(params), .reading = -1};
  if (!dimension.is_lambda) {
    const double gaps = width_count(params, dimension);
    axis = {.origin = origin,
            .spacing = gaps > 0 ? length / gaps : 0,
            .period = period,
            .stiffness = dimension.force_constant / thermal_energy(params),
            .count = static_cast<int>(gaps) + 1,
            .reading = dimension.coordinate * pull_entry_count + pull_value_entry};
    if (axis.period > 0) {
      axis.period_count = gaps > 0 ? static_cast<int>(std::ceil(axis.period / length * gaps)) : 1;
      axis.spacing = axis.period / axis.period_count;
      axis.count = std::min(static_cast<int>(std::round(length / axis.spacing)) + 1, axis.period_count);
    }
    axis.window = std::min<int>(axis.count, awh::awh_window);
  }
  const double radius = axis.spacing > 0 ? std::round(dimension.cover_diameter * scale / 2 / axis.spacing) : 0;
  axis.cover_radius = static_cast<int>(std::min<double>(radius, std::max(axis.count, axis.period_count)));
  return axis;
}

void check_dimension(const RunParams& params, const AwhDimension& dimension, const std::string& name) {
  require(dimension.diffusion > 0 && dimension.cover_diameter >= 0,
          "{}-diffusion must be positive, and -cover-diameter not negative", name);
  if (dimension.is_lambda)
    return require(lambda_count(params) > 0, "{} is of lambda, but there are no lambda states", name);
  const auto* pull = params.modules.find<PullParams>();
  require(pull != nullptr && dimension.coordinate >= 0 && dimension.coordinate < std::ssize(pull->coordinates) &&
              pull->coordinates[dimension.coordinate].potential == PullCoordinate::Potential::external,
          "{}-coord-index is of no pull coordinate with an external potential", name);
  const auto [scale, origin, period, length] = Interval(params, dimension);
  require(dimension.force_constant > 0 && length >= 0 && period >= 0 &&
              (period == 0 || (length <= 1.001 * period && (length == 0 || period < 1e3 * length))),
          "{} needs a positive force constant, and an interval that fits its period", name);
}

}  // namespace

std::vector<double> awh::convolved(const AwhShape& shape, std::span<const double> state, int which) {
  const std::span<const double> target = column(shape, state, awh_target), exponents = column(shape, state, which);
  std::vector<double> result(shape.point_count);
  for (int centre = 0; centre < shape.point_count; ++centre) {
    if (!(target[centre] > 0)) continue;
    std::array<double, awh_most_axes> values{};
    for (int d = 0; d < shape.axis_count; ++d) values[d] = value_along(&shape, d, centre);
    double total = 0;
    for (int place = 0; place < shape.window_size; ++place) {
      const int point = window_point(&shape, centre, place);
      if (point < 0 || !(target[point] > 0) || lambda_state_at(&shape, point) != lambda_state_at(&shape, centre))
        continue;
      total += std::exp(exponents[point] - exponents[centre] - umbrella_energy(&shape, point, values.data()));
    }
    result[centre] = exponents[centre] + std::log(total);
  }
  return result;
}

const char* const AwhParams::force_name = "pull";

std::string AwhParams::state_name(int bias) { return text("awh/{}", bias + 1); }

bool AwhParams::has_lambda() const {
  return std::ranges::any_of(
      biases, [](const AwhBias& bias) { return std::ranges::any_of(bias.dimensions, &AwhDimension::is_lambda); });
}

double AwhParams::unit(const RunParams& params, const AwhDimension& dimension) {
  return dimension.is_lambda ? 1 : params.modules.find<PullParams>()->coordinates[dimension.coordinate].unit();
}

AwhParams::Coordinates AwhParams::coordinates(const RunParams& params) {
  const auto* pull = params.modules.find<PullParams>();
  return {PullParams::samples_name, PullParams::energy_name, pull != nullptr ? pull->reading_count() : 0};
}

awh::AwhShape AwhParams::shape(const RunParams& params, int bias) const {
  const AwhBias& own = biases[bias];
  const int walkers = std::max(static_cast<int>(own.walkers.size()), 1);
  awh::AwhShape shape{.thermal_energy = thermal_energy(params),
                      .sample_time = sample_interval * params.time_step,
                      .update_weight = static_cast<double>(samples_per_update) * walkers,
                      .target_cutoff = own.target_cutoff / thermal_energy(params),
                      .target_scaling = own.target_scaling,
                      .growth_factor = own.growth_factor,
                      .tolerance = own.histogram_tolerance,
                      .metric_limit = own.follows_metric ? own.metric_limit : 0,
                      .seed = seed,
                      .axis_count = static_cast<int>(own.dimensions.size()),
                      .point_count = 1,
                      .window_size = 1,
                      .lambda_axis = -1,
                      .target = static_cast<int>(own.target),
                      .is_convolved = is_convolved ? 1 : 0,
                      .walkers = walkers,
                      .number = bias,
                      .force_after_value = pull_force_entry - pull_value_entry,
                      .energy_entry = -1};
  int fewest_samples = 0;  // That could cover the grid.
  for (int d = shape.axis_count - 1; d >= 0; --d) {
    const AwhDimension& dimension = own.dimensions[d];
    awh::AwhAxis& axis = shape.axes[d] = axis_of(params, dimension);
    axis.stride = shape.point_count;
    shape.point_count *= axis.count;
    shape.window_size *= axis.window;
    if (dimension.is_lambda) {
      shape.lambda_count = axis.count;
      shape.lambda_axis = d;
    }
    fewest_samples = std::max(fewest_samples,
                              dimension.is_lambda ? axis.count : static_cast<int>(width_count(params, dimension)) + 1);
  }
  shape.covering_interval = std::int64_t{std::max(fewest_samples / samples_per_update, 1)} * update_interval();
  return shape;
}

double AwhParams::initial_histogram_size(const RunParams& params, int bias) const {
  double crossing_time = 0;
  for (const AwhDimension& dimension : biases[bias].dimensions) {
    const double length = dimension.is_lambda ? 1 : Interval(params, dimension).length;
    crossing_time = std::max(crossing_time, length * length / (2 * dimension.diffusion));
  }
  return crossing_time /
         (std::pow(biases[bias].initial_error / thermal_energy(params), 2) * sample_interval * params.time_step);
}

void AwhParams::check(const System& /*system*/, const RunParams& params) const {
  require(thermal_energy(params) > 0, "awh needs a constant ensemble temperature");
  require(params.first_step >= 0, "awh needs an init-step that is not negative");
  require(sample_interval > 0 && samples_per_update > 0 &&
              sample_interval <= std::numeric_limits<int>::max() / samples_per_update,
          "awh-nstsample and awh-nsamples-update must be positive, and their product below 2^31");
  int lambda_dimensions = 0;
  for (int index = 0; const AwhBias& bias : biases) {
    const std::string name = text("awh{}", index + 1);
    require(!bias.dimensions.empty() && bias.dimensions.size() <= awh::awh_most_axes, "{}-ndim must be from 1 to {}",
            name, int{awh::awh_most_axes});
    require(bias.initial_error > 0 && bias.growth_factor > 1 && (!bias.follows_metric || bias.metric_limit >= 1),
            "{0}-error-init must be positive, and {0}-growth-factor and {0}-target-metric-scaling-limit above 1", name);
    double points = 1;
    for (int number = 0; const AwhDimension& dimension : bias.dimensions) {
      check_dimension(params, dimension, text("{}-dim{}", name, ++number));
      lambda_dimensions += dimension.is_lambda ? 1 : 0;
      points *= dimension.is_lambda ? lambda_count(params) : width_count(params, dimension) + 1;
    }
    require(points <= most_points,
            "the grid of {} has {:g} points, of at most {}: lower the force constants, or shorten the intervals", name,
            points, most_points);
    const double size = initial_histogram_size(params, index++);
    require(size > 0 && fits_float(size), "{} has no interval to sample, or a diffusion or error that is out of range",
            name);
  }
  require(lambda_dimensions <= 1, "only one dimension of awh can be of lambda");
}

std::vector<std::string> AwhParams::unsupported(const System& /*system*/, const RunParams& params) const {
  std::vector<std::string> names;
  const MultipleTimeStepping& stepping = params.multiple_time_stepping;
  if (params.traits().minimises) names.emplace_back("awh in a minimisation");
  if (is_convolved && has_lambda()) names.emplace_back("awh-potential = convolved with a dimension of lambda");
  if (stepping.factor > 1 && sample_interval % stepping.factor != 0)
    names.emplace_back("awh-nstsample that is no multiple of mts-level2-factor");
  return names;
}

void AwhParams::add_potential_to(Fingerprint& fingerprint) const {
  for (const AwhBias& bias : biases) {
    for (const AwhDimension& d : bias.dimensions)
      fingerprint.add(d.is_lambda, d.coordinate, d.start, d.end, d.period, d.force_constant);
  }
}

}  // namespace octomd
