#include "api/session.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "engine/minimisation.h"
#include "engine/self_check.h"
#include "model/check.h"

namespace octomd {
namespace {

/// Calls a function at an interval, or without one at the last step.
class Observer final : public Reporter {
 public:
  Observer(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe)
      : interval_(interval), fields_(fields), observe_(std::move(observe)) {}

  FrameFields needs(StepPlace place) const override {
    return (interval_ == 0 ? place.is_last : !place.is_last && is_due(place.step, interval_)) ? fields_ : FrameFields{};
  }
  void report(const Frame& frame) override { observe_(frame); }

 private:
  std::int64_t interval_;
  FrameFields fields_;
  std::function<void(const Frame&)> observe_;
};

}  // namespace

void require_supported(TprFile& input, const std::string& name) {
  for (std::string& setting : unsupported_settings(input.system, input.params)) {
    input.unsupported.push_back(std::move(setting));
  }
  refuse_unsupported(input, name);
}

Session::Session(TprFile input, Settings settings)
    : input_(std::move(input)), options_(take_engine_options(settings)), step_(input_.state.step) {
  const DeviceChoice choice = take_device_choice(settings);
  settings.refuse_the_rest();
  device_ = open_checked_device(choice);
  input_.params.step_count = -1;
  set_origin();
}

void Session::set_origin() {
  if (device_->is_reproducible()) options_.origin = std::make_shared<const State>(input_.state);
}

void Session::require_dynamics(std::string_view action) const {
  if (is_minimisation()) throw Error(ErrorKind::usage, text("a minimisation cannot {} through the library", action));
}

std::vector<Reporter*> Session::reporters() const {
  std::vector<Reporter*> all = outputs_ ? outputs_->reporters() : std::vector<Reporter*>{};
  for (const auto& observer : observers_) all.push_back(observer.get());
  return all;
}

std::vector<HostForce*> Session::host_forces() {
  std::vector<HostForce*> all;
  all.reserve(forces_.size());
  for (CallbackForce& force : forces_) all.push_back(&force);
  return all;
}

Simulation& Session::engine() {
  if (!engine_) {
    engine_ = std::make_unique<Simulation>(*device_, input_.system, input_.params, input_.state, options_, reporters(),
                                           host_forces());
  }
  return *engine_;
}

void Session::drop_engine() {
  if (engine_) input_.state = engine_->state();
  engine_.reset();
}

void Session::run(std::int64_t steps) {
  constexpr std::int64_t most_steps = std::int64_t{1} << 60;
  if (steps < 0 || steps > most_steps) throw Error(ErrorKind::usage, text("cannot run {} steps", steps));
  if (is_minimisation()) {
    minimise(steps);
  } else if (!stop_requested_) {
    try {
      engine().run_until(step_ + steps, [&](std::int64_t /*step*/) { return stop_requested_.load(); });
      step_ = engine_->step();
    } catch (const CallbackFailure&) {
      step_ = engine_->step();
      throw;
    } catch (const BlowUp& blow_up) {
      engine_.reset();
      input_.state = blow_up.last_sound_state();
      step_ = input_.state.step;
      throw;
    } catch (...) {
      // The engine may have steps in flight, so all that is sound is the state that it started from.
      engine_.reset();
      step_ = input_.state.step;
      throw;
    }
  }
  stop_requested_ = false;
}

void Session::minimise(std::int64_t steps) {
  RunParams params = input_.params;
  params.step_count = steps;
  std::vector<Vec3f> best;
  Observer keeper(0, {.positions = true}, [&](const Frame& frame) { best = frame.positions; });
  std::vector<Reporter*> listeners = reporters();
  listeners.push_back(&keeper);
  MinimisationRun minimisation(*device_, input_.system, params, input_.state);
  step_ += minimisation.run(listeners, [&](const MinimisationProgress&) { return stop_requested_.load(); }).steps;
  input_.state.positions = std::move(best);
}

void Session::every(std::int64_t interval, FrameFields fields, std::function<void(const Frame&)> observe) {
  if (interval < 1 || !fields.any()) throw Error(ErrorKind::usage, "an observer needs a positive interval and a field");
  drop_engine();
  observers_.push_back(std::make_unique<Observer>(interval, fields, std::move(observe)));
}

void Session::add_force(CallbackForce force) {
  require_dynamics("have a force added");
  if (outputs_) throw Error(ErrorKind::usage, "a force cannot be added while files are being written");
  if (force.most_atoms() == 0) throw Error(ErrorKind::usage, "a force needs at least one atom");
  const int count = input_.system.atom_count();
  for (const AtomId atom : force.atoms_at(step_)) {
    if (atom < 0 || atom >= count) throw Error(ErrorKind::usage, text("atom {} is not in 0 to {}", atom, count - 1));
  }
  drop_engine();
  forces_.push_back(std::move(force));
}

void Session::report_next_step(const std::vector<Reporter*>& listeners) {
  drop_engine();
  Simulation(*device_, input_.system, input_.params, input_.state, options_, listeners, host_forces())
      .report_last_step();
}

Frame Session::evaluate_structure() {
  const State& state = input_.state;
  Evaluator evaluator(*device_, input_.system, input_.params, state);
  const std::vector<double> record = evaluator.evaluate();
  Frame frame{.place = {.step = step_}, .box = state.box, .energies = evaluator.potential_energies(record)};
  frame.positions = state.positions;
  frame.forces = evaluator.domain().read_forces();
  return frame;
}

Frame Session::frame(FrameFields fields) {
  Frame result;
  if (fields.energies || fields.forces) {
    if (is_minimisation()) return evaluate_structure();
    Observer keeper(0, fields, [&](const Frame& frame) { result = frame; });
    report_next_step({&keeper});
    return result;
  }
  State state = is_minimisation() ? input_.state : engine().state();
  result = {.place = {.step = step_}, .time = is_minimisation() ? 0 : input_.params.time_at(step_), .box = state.box};
  if (fields.positions) result.positions = std::move(state.positions);
  if (fields.velocities) result.velocities = std::move(state.velocities);
  return result;
}

void Session::change_state(const std::function<void(State&)>& change) {
  drop_engine();
  State state = input_.state;
  state.replay.reset();
  change(state);
  check_input(input_.system, input_.params, state);
  input_.state = std::move(state);
  for (CallbackForce& force : forces_) force.forget();
  // Only a reproducible run's checkpoint brings a record, and goes on with the choices of that run.
  if (!input_.state.replay) set_origin();
}

void Session::save_checkpoint(const std::filesystem::path& path) {
  require_dynamics("write a checkpoint");
  Checkpoint checkpoint{.state = engine().state(), .simulation_part = input_.params.simulation_part};
  if (outputs_) checkpoint = outputs_->take_checkpoint(std::move(checkpoint.state));
  replace_file(path, encode_checkpoint(checkpoint, input_));
}

void Session::load_checkpoint(const std::filesystem::path& path) {
  require_dynamics("read a checkpoint");
  if (outputs_) throw Error(ErrorKind::usage, "a checkpoint cannot be loaded while files are being written");
  State loaded = read_checkpoint(path, input_, "the input").state;
  change_state([&](State& state) { state = std::move(loaded); });
  step_ = input_.state.step;
}

void Session::write_files(const std::string& name) {
  require_dynamics("write files");
  if (outputs_) throw Error(ErrorKind::usage, "files are being written already", "finish those first");
  drop_engine();
  OutputOptions options{.names = {.log = name + ".log",
                                  .energies = name + ".edr",
                                  .trr = name + ".trr",
                                  .xtc = name + ".xtc",
                                  .structure = name + ".gro",
                                  .checkpoint = name + ".cpt",
                                  .pull_positions = name + "_pullx.xvg",
                                  .pull_forces = name + "_pullf.xvg",
                                  .dhdl = name + ".xvg"},
                        .simulation_part = input_.params.simulation_part};
  auto outputs = std::make_unique<RunOutputs>(input_, std::move(options), nullptr);
  outputs->start();
  outputs->log(text("octomd {}, as a library, on {}\n\n", version(), device_->properties().name));
  outputs_ = std::move(outputs);
}

void Session::finish_files() {
  if (!outputs_) throw Error(ErrorKind::usage, "no files are being written");
  const Checkpoint checkpoint = outputs_->take_checkpoint(engine().state());
  drop_engine();
  const std::unique_ptr<RunOutputs> outputs = std::move(outputs_);
  report_next_step(outputs->reporters());
  outputs->write_checkpoint(checkpoint);
  outputs->write_final_structure();
  outputs->log_averages();
}

}  // namespace octomd
