#include "forces/awh/awh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "base/text.h"
#include "device/routine.h"
#include "forces/awh/settings.h"
#include "forces/awh/user_data.h"
#include "forces/awh/walkers.h"
#include "forces/free_energy/states.h"

namespace octomd {
namespace awh {
namespace {

/// What start_bias completes.
std::vector<double> first_state(const AwhParams& settings, const RunParams& params, const AwhShape& shape) {
  const AwhBias& bias = settings.biases[shape.number];
  std::vector<double> state(state_size(shape));
  std::array<double, awh_most_axes> values{};
  std::ranges::transform(bias.dimensions, values.begin(),
                         [&](const AwhDimension& own) { return own.initial / AwhParams::unit(params, own); });
  state[awh_is_initial] = bias.has_initial_stage ? 1 : 0;
  state[awh_awaits_even_histogram] = bias.equilibrates_histogram ? 1 : 0;
  state[awh_histogram_size] = settings.initial_histogram_size(params, shape.number);
  state[awh_umbrella_point] = nearest_point(&shape, values.data());
  for (const int which : {awh_target, awh_reference_weight}) std::ranges::fill(column(shape, state, which), 1);
  if (!bias.user_profile.empty()) {
    std::ranges::transform(bias.user_profile, column(shape, state, awh_log_pmf_sum).begin(), std::negate());
    std::ranges::transform(convolved(shape, state, awh_log_pmf_sum), column(shape, state, awh_free_energy).begin(),
                           std::negate());
  }
  for (int point = 0; point < shape.point_count; ++point) {
    for (int level = 0; level < awh_block_levels; ++level) {
      state[level_start(&shape, point, level) + awh_block_length] = std::ldexp(shape.sample_time, level);
      state[level_start(&shape, point, level) + awh_open_block] = -1;
    }
  }
  return state;
}

KernelOptions options_for(const AwhShape& shape) {
  int periodic_axes = 0;
  for (int d = 0; d < shape.axis_count; ++d) periodic_axes |= shape.axes[d].period_count > 0 ? 1 << d : 0;
  return KernelOptions()
      .set("OPT_AXES", shape.axis_count)
      .set("OPT_LAMBDA_AXIS", shape.lambda_axis)
      .set("OPT_PERIODIC_AXES", periodic_axes)
      .set("OPT_CONVOLVED", shape.is_convolved);
}

class AwhTerm final : public ForceTerm {
 public:
  AwhTerm(Domain& domain, const RunParams& params)
      : domain_(&domain), params_(&params), settings_(*params.modules.find<AwhParams>()) {
    Registry& registry = domain.registry;
    const AwhParams::Coordinates coordinates = AwhParams::coordinates(params);
    readings_ = registry.channel(coordinates.channel, coordinates.size);
    if (settings_.has_lambda()) states_.emplace(domain, params);
    sampling_ = registry.every({settings_.sample_interval, settings_.has_lambda()});
    updating_ = registry.every({settings_.update_interval()});
    for (int index = 0; index < std::ssize(settings_.biases); ++index) {
      AwhShape shape = settings_.shape(params, index);
      if (shape.lambda_count == 0 || shape.axis_count > 1)
        shape.energy_entry = registry.energy(coordinates.energy_name);
      shape.trouble =
          registry.trouble({text("a coordinate of awh{} is far from all points that it is to sample", index + 1),
                            "start within the interval, and check the force constant and the diffusion"});
      add_bias(shape);
    }
  }

  void start(const State& state) override {
    Device& device = domain_->device();
    for (Bias& bias : biases_) {
      const bool is_fresh = !state.modules.contains(AwhParams::state_name(bias.shape.number));
      if (is_fresh) device.write(bias.state, first_state(settings_, *params_, bias.shape));
      (is_fresh ? bias.starting : bias.resuming).run(device, [&](Plan& plan) {
        if (is_fresh)
          return plan.launch(grid_kernel(bias, "start_bias"), 1, reads(bias.shapes), writes(bias.state),
                             reads(bias.shares));
        plan.launch_items(grid_kernel(bias, "make_up_updates"), bias.shape.point_count, reads(bias.shapes),
                          writes(bias.state));
      });
    }
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    const Domain& domain = *domain_;
    const bool samples = (step.periods & sampling_) != 0;
    for (const Bias& bias : biases_) {
      const bool moves_lambda = samples && bias.shape.lambda_count > 0;
      if (!samples && bias.shape.energy_entry < 0) continue;
      const Buffer<double> ledger = used_if(step.virial, domain.ledger.sums());
      plan.launch(window_kernel(bias, "apply_bias", bias.shape.window_size), 1, reads(bias.shapes), writes(bias.state),
                  writes(bias.work), writes(readings_), (samples ? awh_samples : 0) + (step.virial ? awh_has_sums : 0),
                  reads(domain.controls), step.offset, states_ ? states_->entries : StateEntries{},
                  reads(states_ ? states_->lambdas : Buffer<double>{}),
                  writes(moves_lambda && states_ ? states_->next : Buffer<double>{}),
                  moves_lambda ? writes(ledger) : adds_to(ledger), adds_to(domain.status));
    }
  }

  /// No force waits for these.
  void add_later_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    if ((step.periods & sampling_) == 0) return;
    for (const Bias& bias : biases_) {
      plan.launch(window_kernel(bias, "sample_bias", bias.shape.window_size * awh_block_levels), 1, reads(bias.shapes),
                  writes(bias.state), writes(bias.work), reads(domain_->controls), step.offset);
      if ((step.periods & updating_) == 0) continue;
      plan.launch(grid_kernel(bias, "find_covering"), 1, reads(bias.shapes), writes(bias.state), writes(bias.work),
                  reads(domain_->controls), step.offset, writes(bias.marks), writes(bias.covered));
      if (!settings_.has_meetings) update(plan, bias);
    }
  }

  void meet(const AllGather& all_gather) override {
    Device& device = domain_->device();
    for (Bias& bias : biases_) {
      std::vector<double> state = device.read(bias.state);
      std::vector<int> covered = device.read(bias.covered);
      pool_samples(all_gather, settings_.biases[bias.shape.number], bias.shape, state, covered);
      device.write(bias.state, state);
      device.write(bias.covered, covered);
      bias.updating.run(device, [&](Plan& plan) { update(plan, bias); });
    }
  }

 private:
  struct Bias {
    AwhShape shape;
    Buffer<AwhShape> shapes;
    Buffer<double> state, work, shares;
    Buffer<int> marks, covered;
    Routine starting, resuming, updating;
  };

  void add_bias(const AwhShape& shape) {
    Device& device = domain_->device();
    const std::vector<double>& shares = settings_.biases[shape.number].user_target;
    std::size_t indices = 0;
    for (const AwhAxis& axis : shape.axes) indices += axis.count;
    biases_.push_back({.shape = shape,
                       .shapes = device.upload(std::vector{shape}),
                       .state = domain_->registry.state(AwhParams::state_name(shape.number), state_size(shape),
                                                        ModuleState::Owner::simulation),
                       .work = device.allocate<double>(awh_state_energies + 2 * shape.lambda_count + shape.window_size),
                       .shares = device.upload(shares.empty() ? std::vector(shape.point_count, 1.0) : shares),
                       .marks = device.allocate<int>(2 * indices),
                       .covered = device.allocate<int>(indices)});
  }

  Kernel& kernel(const Bias& bias, const char* file, const char* name, int group_size) const {
    Device& device = domain_->device();
    return device.kernel({.file = file,
                          .name = name,
                          .options = options_for(bias.shape),
                          .group_size = device.properties().group_size(group_size)});
  }
  Kernel& window_kernel(const Bias& bias, const char* name, int items) const {
    return kernel(bias, "forces/awh/sample.kernel", name, items <= 32 ? 32 : items <= 128 ? 128 : 256);
  }
  Kernel& grid_kernel(const Bias& bias, const char* name) const {
    return kernel(bias, "forces/awh/update.kernel", name, 256);
  }

  void update(Plan& plan, const Bias& bias) const {
    plan.launch(grid_kernel(bias, "update_bias"), 1, reads(bias.shapes), writes(bias.state), writes(bias.work),
                reads(bias.shares), reads(bias.covered));
  }

  Domain* domain_;
  const RunParams* params_;
  AwhParams settings_;
  std::optional<LambdaStates> states_;
  unsigned sampling_, updating_;
  Buffer<float> readings_;
  std::vector<Bias> biases_;
};

}  // namespace
}  // namespace awh

const ModuleKind awh_module{
    .name = "awh",
    .force_name = AwhParams::force_name,
    .input = {"awhinit", "awh", "First PMF and target of AWH biases with user data (awhinit.xvg)"},
    .read_input = awh::read_user_data,
    .join = awh::find_walkers,
    .make = [](Domain& domain, const System& /*system*/, const RunParams& params) -> std::unique_ptr<ForceTerm> {
      return std::make_unique<awh::AwhTerm>(domain, params);
    }};

}  // namespace octomd
