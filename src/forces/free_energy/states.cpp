#include "forces/free_energy/states.h"

#include "device/routine.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

class LambdaMoves final : public ForceTerm {
 public:
  LambdaMoves(Domain& domain, const RunParams& params)
      : domain_(&domain),
        params_(&params),
        states_(domain, params),
        entry_(domain.registry.samples(lambda_state_name, 1)) {
    domain.registry.keep(domain.controls);
  }

  void add_tasks(Plan& /*plan*/, Step /*step*/, const Buffer<Float4>& /*forces*/) const override {}
  void add_later_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    if (step.energy) domain_->peers.broadcast(plan, states_.next);
  }
  void add_last_tasks(Plan& plan, Step step) const override {
    if (step.energy) enter(plan, entry_);
  }

  void start(const State& state) override {
    domain_->device().write(states_.next, {static_cast<double>(lambda_state(*params_, state.modules))});
    follow_parameters(*params_);
  }

  bool follow_parameters(const RunParams& /*params*/) override {
    entering_.run(domain_->device(), [&](Plan& plan) { enter(plan, -1); });
    return false;
  }

 private:
  void enter(Plan& plan, int entry) const {
    plan.launch(domain_->device().kernel({.file = "forces/free_energy/states.kernel", .name = "enter_lambda_state"}), 1,
                reads(states_.next), reads(states_.lambdas), writes(domain_->controls),
                adds_to(domain_->ledger.common_sums()), entry);
  }

  Domain* domain_;
  const RunParams* params_;
  LambdaStates states_;
  int entry_;
  Routine entering_;
};

}  // namespace

LambdaStates::LambdaStates(Domain& domain, const RunParams& params)
    : next(domain.registry.state(lambda_state_name, 1, ModuleState::Owner::simulation)) {
  domain.registry.needs_whole_ledger();
  const auto& table = params.free_energy.value().lambdas;
  entries.count = static_cast<int>(table[0].size());
  entries.first_foreign = domain.ledger.foreign_entries(entries.count);
  std::vector<double> rows(table[0].size() * lambda_kind_count);
  for (int kind = 0; kind < lambda_kind_count; ++kind) {
    entries.linear_entries[kind] = domain.ledger.lambda_slope(static_cast<LambdaKind>(kind));
    for (int state = 0; state < entries.count; ++state) rows[state * lambda_kind_count + kind] = table[kind][state];
  }
  lambdas = domain.device().upload(rows);
}

std::unique_ptr<ForceTerm> make_lambda_moves(Domain& domain, const RunParams& params) {
  if (!params.free_energy || !params.free_energy->moves) return nullptr;
  return std::make_unique<LambdaMoves>(domain, params);
}

}  // namespace octomd
