#include "engine/simulation.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "engine/batch_loop.h"
#include "engine/orders.h"

namespace octomd {

struct Simulation::Parts {
  Parts(Device& device, const System& system, const RunParams& settings, const State& state, const State& origin,
        const EngineOptions& options, const std::vector<Reporter*>& reporters,
        const std::vector<HostForce*>& host_forces)
      : params(settings),
        choices(device, system, params, origin, options),
        stepper(device, system, params, state, origin, choices.tuning(), options.decomposition, host_forces),
        loop(system, params, stepper, choices, reporters, state.step, options.expects_short_calls) {}

  const RunParams& params;
  Choices choices;
  Stepper stepper;
  BatchLoop loop;
};

Simulation::Simulation(Device& device, const System& system, const RunParams& params, const State& state,
                       const EngineOptions& options, const std::vector<Reporter*>& reporters,
                       const std::vector<HostForce*>& host_forces)
    : parts_(std::make_unique<Parts>(device, system, params, state,
                                     device.is_reproducible() && options.origin ? *options.origin : state, options,
                                     reporters, host_forces)),
      has_lost_bits_(device.is_reproducible() && state.is_restart && !parts_->loop.replay(state)) {}

Simulation::~Simulation() {
  // After a failure the other ranks may be anywhere, and whoever started them ends them.
  if (std::uncaught_exceptions() > 0) return;
  try {
    give({Order::Call::end}, parts_->stepper.peers());
  } catch (const std::exception&) {
    // Another rank has failed, and says why.
  }
}

std::int64_t Simulation::step() const { return parts_->loop.step(); }

void Simulation::run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
  give({Order::Call::run_until, end}, parts_->stepper.peers());
  parts_->loop.run_until(end, pause);
}

const std::vector<std::string>& Simulation::module_names() const { return parts_->stepper.forces().module_names(); }

Frame Simulation::evaluate(FrameFields fields, const std::optional<std::vector<std::string>>& modules) {
  const std::vector<std::string>& known = module_names();
  std::uint32_t omitted = modules ? ~0U : 0;
  for (const std::string& name : modules.value_or(std::vector<std::string>())) {
    const auto index = std::ranges::find(known, name) - known.begin();
    if (index == std::ssize(known)) {
      std::string names;
      for (const std::string& other : known) names += text(" {}", other);
      throw Error(ErrorKind::usage, text("this simulation has no module '{}'", name), "it has these:" + names);
    }
    omitted &= ~(1U << index);
  }
  give({Order::Call::evaluate}, parts_->stepper.peers());
  return parts_->loop.evaluate(fields, omitted);
}

void Simulation::report_last_step() {
  give({Order::Call::report_last_step}, parts_->stepper.peers());
  parts_->loop.report_last_step();
}

State Simulation::state() const {
  give({Order::Call::state}, parts_->stepper.peers());
  return parts_->loop.state();
}

State Simulation::atoms() const {
  give({Order::Call::atoms}, parts_->stepper.peers());
  State state{.step = step()};
  parts_->stepper.read_atoms(state);
  return state;
}

void Simulation::set_state(const State& state) {
  const Peers& peers = parts_->stepper.peers();
  give({Order::Call::set_state}, peers);
  give(state, peers);
  parts_->loop.set_state(state);
}

void Simulation::replace_atoms(State state) {
  State own;
  parts_->stepper.domain().registry.save(own);
  own.forget_path();
  state.modules.merge(own.modules);
  state.step = step();
  state.is_restart = true;
  set_state(state);
}

void Simulation::follow_parameters() {
  parts_->stepper.follow_parameters();
  parts_->choices.tuner().follow_parameters();
}

void Simulation::meet(const AllGather& all_gather) { parts_->loop.meet(all_gather); }

void Simulation::set_reporters(const std::vector<Reporter*>& reporters) { parts_->loop.set_reporters(reporters); }

std::optional<std::string> Simulation::take_warning() { return parts_->loop.take_warning(); }

std::vector<std::string> Simulation::describe() const {
  std::vector<std::string> lines = describe_tuning(parts_->choices.tuning(), parts_->params);
  std::ranges::copy(parts_->stepper.describe_domains(), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> Simulation::describe_run() const {
  give({Order::Call::describe_run}, parts_->stepper.peers());
  std::vector<std::string> lines = parts_->choices.describe_changes();
  std::ranges::copy(parts_->stepper.describe_traffic(), std::back_inserter(lines));
  return lines;
}

std::vector<KernelTime> Simulation::profile() {
  give({Order::Call::profile}, parts_->stepper.peers());
  const ListSettings& list = parts_->choices.list();
  Schedule schedule(parts_->params, parts_->stepper.integrator(), parts_->stepper.domain(), {}, step() - 1);
  const std::int64_t first = (step() + list.search_interval) / list.search_interval * list.search_interval;
  return parts_->stepper.profile(schedule.next_batch(first, first + Schedule::longest_batch, list));
}

}  // namespace octomd
