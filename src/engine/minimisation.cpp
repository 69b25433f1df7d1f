#include "engine/minimisation.h"

#include <cmath>

#include "dynamics/minimise/minimiser.h"
#include "dynamics/pressure.h"

namespace octomd {

MinimisationRun::MinimisationRun(Device& device, const System& system, const RunParams& params, const State& state,
                                 std::optional<TileShape> tiles)
    : system_(&system),
      params_(&params),
      box_(state.box),
      evaluator_(device, system, params, state, tiles),
      landscape_(evaluator_.domain(), system, params, [this] { return evaluator_.evaluate(); }) {
  landscape_.start();
}

MinimisationResult MinimisationRun::run(const std::vector<Reporter*>& reporters,
                                        const std::function<bool(const MinimisationProgress&)>& stop) {
  const auto& settings = std::get<Minimisation>(params_->method);
  const auto minimiser = make_minimiser(landscape_, settings);
  std::int64_t steps = 0;
  report(reporters, {.step = 0, .is_first = true});
  const auto descend = [&] {
    using End = MinimisationResult::End;
    while (landscape_.base().max_force() >= settings.force_tolerance) {
      if (steps == params_->step_count) return End::out_of_steps;
      if (stop && stop(progress(steps))) return End::stopped;
      const StepOutcome outcome = minimiser->step();
      ++steps;
      if (outcome == StepOutcome::stuck) return End::machine_precision;
      if (outcome == StepOutcome::advanced) report(reporters, {.step = steps});
    }
    return End::converged;
  };
  const auto end = descend();
  report(reporters, {.step = steps + 1, .is_last = true});
  return {progress(steps), end};
}

MinimisationProgress MinimisationRun::progress(std::int64_t steps) const {
  const Sounding& base = landscape_.base();
  return {steps, base.potential, base.max_force(), base.survey.max_force_atom,
          std::sqrt(base.survey.force2 / system_->atom_count())};
}

std::vector<Observable> MinimisationRun::energies() const {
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

void MinimisationRun::report(const std::vector<Reporter*>& reporters, StepPlace place) const {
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
