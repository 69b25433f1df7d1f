#include "engine/descent.h"

#include <cmath>

#include "dynamics/pressure.h"

namespace octomd {

Descent::Descent(Device& device, const System& system, const RunParams& params, const State& state,
                 std::optional<TileShape> tiles, const std::vector<HostForce*>& host_forces)
    : system_(&system),
      params_(&params),
      settings_(&std::get<Minimisation>(params.method)),
      box_(state.box),
      evaluator_(device, system, params, state, tiles, host_forces),
      landscape_(evaluator_.domain(), system, params, [this] { return evaluator_.evaluate(); }) {}

void Descent::load(const State& state) {
  box_ = state.box;
  evaluator_.load(state, params_->first_step);
}

Frame Descent::evaluate(const State& state) {
  load(state);
  const std::vector<double> record = evaluator_.evaluate();
  return {.place = {.step = state.step},
          .box = box_,
          .energies = evaluator_.potential_energies(record),
          .positions = state.positions,
          .forces = evaluator_.domain().read_forces()};
}

void Descent::start(const State& state) {
  load(state);
  landscape_.start();
  minimiser_ = make_minimiser(landscape_, *settings_);
  step_ = state.step;
  is_stuck_ = false;
}

bool Descent::step() {
  const StepOutcome outcome = minimiser_->step();
  ++step_;
  is_stuck_ = outcome == StepOutcome::stuck;
  return outcome == StepOutcome::advanced;
}

MinimisationProgress Descent::progress() const {
  const Evaluation& base = landscape_.base();
  return {step_, base.potential, base.max_force(), base.survey.max_force_atom,
          std::sqrt(base.survey.force2 / system_->atom_count())};
}

std::vector<Observable> Descent::energies() const {
  const Record record = landscape_.base().record;
  const Matrix3 virial = Ledger::virial(record);
  const Matrix3 pressure = pressure_tensor({}, virial, box_, *params_);
  std::vector<Observable> all = evaluator_.potential_energies(record);
  all.push_back({"Pressure", "bar", trace(pressure) / 3});
  landscape_.constraints().observe(record, all);
  observe_tensors(virial, pressure, box_, all);
  for (const Observable& extra : evaluator_.extra_energies(record)) all.push_back(extra);
  for (const std::string& group : system_->groups(GroupKind::temperature).names) all.push_back({"T-" + group, "K", 0});
  return all;
}

void Descent::report(StepPlace place, const std::vector<Reporter*>& reporters) const {
  FrameFields fields;
  for (const Reporter* reporter : reporters) fields = fields | reporter->needs(place);
  Frame frame{.place = place, .time = static_cast<double>(place.step), .box = box_};
  if (fields.energies) frame.energies = energies();
  if (fields.positions) frame.positions = landscape_.base_positions();
  if (fields.forces) frame.forces = landscape_.base_forces();
  for (Reporter* reporter : reporters) {
    if (reporter->needs(place).any()) reporter->report(frame);
  }
}

}  // namespace octomd
