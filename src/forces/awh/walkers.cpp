#include "forces/awh/walkers.h"

#include <algorithm>
#include <cmath>

#include "model/require.h"
#include "model/run_params.h"

namespace octomd::awh {
namespace {

/// All that decides how a bias is updated.
std::vector<double> rules_of(const AwhParams& settings, const RunParams& params, int index) {
  const AwhShape shape = settings.shape(params, index);
  const AwhBias& bias = settings.biases[index];
  std::vector rules{shape.thermal_energy,
                    shape.target_cutoff,
                    shape.target_scaling,
                    shape.growth_factor,
                    shape.tolerance,
                    shape.metric_limit,
                    settings.initial_histogram_size(params, index)};
  for (const int number : {shape.target, int{bias.has_initial_stage}, int{bias.equilibrates_histogram}})
    rules.push_back(number);
  for (const AwhAxis& axis : shape.axes)
    rules.insert(rules.end(), {axis.origin, axis.spacing, axis.stiffness, static_cast<double>(axis.count)});
  rules.insert(rules.end(), bias.user_target.begin(), bias.user_target.end());
  return rules;
}

}  // namespace

void find_walkers(const AllGather& all_gather, RunParams& params) {
  auto* settings = params.modules.find<AwhParams>();
  std::vector<double> pace;
  if (settings != nullptr && settings->shares_biases) {
    pace = {static_cast<double>(settings->sample_interval), static_cast<double>(settings->samples_per_update),
            static_cast<double>(settings->biases.size())};
  }
  const auto paces = all_gather(pace);
  require(std::ranges::count(paces, pace) == std::ssize(paces),
          "simulations that share biases need the same awh-share-multisim, awh-nbias, awh-nstsample and "
          "awh-nsamples-update");
  for (int index = 0; !pace.empty() && index < std::ssize(settings->biases); ++index) {
    AwhBias& bias = settings->biases[index];
    std::vector<double> own = rules_of(*settings, params, index);
    own.push_back(bias.share_group);
    const auto all = all_gather(own);
    bias.walkers.clear();
    for (int other = 0; other < std::ssize(all) && bias.share_group > 0; ++other) {
      if (all[other].back() != own.back()) continue;
      require(all[other] == own, "simulation {} shares bias {}, but has another grid, target or growth", other,
              index + 1);
      bias.walkers.push_back(other);
    }
    if (bias.walkers.size() == 1) bias.walkers.clear();
    const auto shares = [](const std::vector<double>& values) { return values[0] > 0; };
    settings->has_meetings = std::ranges::any_of(all_gather({static_cast<double>(bias.walkers.size())}), shares) ||
                             (index > 0 && settings->has_meetings);
  }
}

void pool_samples(const AllGather& all_gather, const AwhBias& bias, const AwhShape& shape, std::vector<double>& state,
                  std::vector<int>& covered) {
  const auto of = [&](auto& values, int which) { return column(shape, values, which); };
  const int elements = tensor_size(&shape);
  for (int point = 0; point < shape.point_count; ++point) {
    for (int k = 0; k < elements; ++k)
      of(state, awh_shared_friction + k)[point] = own_friction(&shape, state.data(), point, k);
  }
  std::vector<double> own(state.begin(), state.begin() + level_start(&shape, 0, 0));
  const std::size_t first_covered = own.size();
  own.insert(own.end(), covered.begin(), covered.end());
  const auto all = all_gather(own);

  // Each walker sums in the same order, and so all get the same bias.
  for (int point = 0; point < shape.point_count && !bias.walkers.empty(); ++point) {
    const auto total = [&](auto value_of) {
      double sum = 0;
      for (const int walker : bias.walkers) sum += value_of([&](int which) { return of(all[walker], which)[point]; });
      return sum;
    };
    for (const int which : {awh_pending_weight, awh_pending_visits})
      of(state, which)[point] = total([&](auto at) { return at(which); });
    const double first = of(all[bias.walkers[0]], awh_log_pmf_sum)[point];
    of(state, awh_log_pmf_sum)[point] =
        first + std::log(total([&](auto at) { return std::exp(at(awh_log_pmf_sum) - first); }) / shape.walkers);
    const double weight = total([](auto at) { return at(awh_own_weight); });
    for (int which = awh_shared_friction; which < awh_shared_friction + elements && weight > 0; ++which) {
      of(state, which)[point] = total([&](auto at) { return at(which) * at(awh_own_weight); }) / weight;
    }
  }
  for (const int walker : bias.walkers) {
    require(all[walker][awh_updates] == state[awh_updates], "the walkers of bias {} have not had the same updates",
            shape.number + 1);
    for (std::size_t k = 0; k < covered.size(); ++k) covered[k] |= static_cast<int>(all[walker][first_covered + k]);
  }
}

}  // namespace octomd::awh
