#include "forces/expanded_ensemble/expanded_ensemble.h"

#include <vector>

#include "base/units.h"
#include "forces/expanded_ensemble/settings.h"
#include "forces/free_energy/states.h"

namespace octomd {
namespace {

class ExpandedTerm final : public ForceTerm {
 public:
  ExpandedTerm(Domain& domain, const RunParams& params)
      : domain_(&domain),
        settings_(*params.modules.find<ExpandedParams>()),
        states_(domain, params),
        first_step_(params.first_step),
        moving_(domain.registry.every({settings_.interval, true})),
        state_(domain.registry.state(ExpandedParams::state_name,
                                     expanded::expanded_table(settings_.rules.count, expanded::expanded_table_count),
                                     ModuleState::Owner::simulation)),
        work_(domain.device().allocate<double>(std::size_t{3} * settings_.rules.count)) {
    std::vector<double> energies = params.free_energy.value().temperatures;
    is_tempered_ = !energies.empty();
    energies.resize(settings_.rules.count, settings_.temperature);
    for (double& value : energies) value *= units::boltzmann;
    thermal_energies_ = domain.device().upload(energies);
    const Matrix3& pressure = params.barostat.pressure;
    if (params.barostat.kind != BarostatKind::none)
      pressure_ = (pressure[0].x + pressure[1].y + pressure[2].z) / 3 / units::bar;
  }

  void start(const State& state) override {
    Device& device = domain_->device();
    // By now every term has its entries.
    if (is_tempered_ && potential_entries_.size() == 0)
      potential_entries_ = device.upload(domain_->ledger.potential_entries());
    if (!state.modules.contains(ExpandedParams::state_name)) device.write(state_, settings_.first_state());
  }

  void add_tasks(Plan& /*plan*/, Step /*step*/, const Buffer<Float4>& /*forces*/) const override {}

  void add_later_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    if ((step.periods & moving_) == 0) return;
    const Domain& domain = *domain_;
    Device& device = domain.device();
    Kernel& kernel = device.kernel({.file = "forces/expanded_ensemble/expanded_ensemble.kernel",
                                    .name = "move_lambda",
                                    .group_size = device.properties().group_size(64)});
    plan.launch(kernel, 1, settings_.rules, writes(state_), writes(work_), states_.entries, reads(states_.lambdas),
                reads(thermal_energies_), reads(potential_entries_), static_cast<int>(potential_entries_.size()),
                pressure_, reads(domain.box), reads(domain.ledger.sums()), reads(domain.controls), step.offset,
                first_step_, writes(states_.next));
  }

 private:
  Domain* domain_;
  ExpandedParams settings_;
  LambdaStates states_;
  std::int64_t first_step_;
  unsigned moving_;
  bool is_tempered_;
  double pressure_ = 0;
  Buffer<double> state_, work_, thermal_energies_;
  Buffer<int> potential_entries_;
};

}  // namespace

constexpr ModuleKind expanded_ensemble_module{
    .name = "expanded-ensemble",
    .make = [](Domain& domain, const System& /*system*/, const RunParams& params) -> std::unique_ptr<ForceTerm> {
      return std::make_unique<ExpandedTerm>(domain, params);
    }};

}  // namespace octomd
