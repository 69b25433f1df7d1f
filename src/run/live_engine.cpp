#include "run/live_engine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "run/ranks.h"

namespace octomd {

/// A frame and then a run may both ask a force about one step.
class LiveEngine::OncePerStep final : public HostForce {
 public:
  explicit OncePerStep(HostForce& force) : force_(&force) {}

  const HostForce* force() const { return force_; }
  void forget() { known_step_.reset(); }

  bool has_energy() const override { return force_->has_energy(); }
  bool needs_potential() const override { return force_->needs_potential(); }
  void note_potential(double energy) override { force_->note_potential(energy); }
  int most_atoms() const override { return force_->most_atoms(); }
  std::span<const AtomId> atoms_at(std::int64_t step) override {
    return known_step_ == step ? known_atoms_ : next_atoms_ = force_->atoms_at(step);
  }

  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions,
                 std::span<Vec3f> forces) override {
    if (known_step_ == step) {
      std::ranges::copy(known_forces_, forces.begin());
      return known_result_;
    }
    known_result_ = force_->compute(step, box, positions, forces);
    known_step_ = step;
    known_atoms_.assign(next_atoms_.begin(), next_atoms_.end());
    known_forces_.assign(forces.begin(), forces.end());
    return known_result_;
  }

 private:
  HostForce* force_;
  std::span<const AtomId> next_atoms_;
  std::optional<std::int64_t> known_step_;
  std::vector<AtomId> known_atoms_;
  std::vector<Vec3f> known_forces_;
  Result known_result_;
};

LiveEngine::LiveEngine(Job& job) : job_(job), state_(job.input.state) {}

LiveEngine::~LiveEngine() = default;

std::vector<Reporter*> LiveEngine::reporters() const {
  std::vector<Reporter*> all = job_.reporters();
  if (replica_ != nullptr) all.push_back(replica_);
  return all;
}

bool LiveEngine::changes_in_place() const { return simulation_ && !job_.device->is_reproducible(); }

std::unique_ptr<Simulation> LiveEngine::build() {
  std::vector<HostForce*> forces = job_.host_forces(RunKind::dynamics);
  for (HostForce*& force : forces) {
    if (force->is_on_device()) continue;
    const auto known = std::ranges::find(forces_, force, &OncePerStep::force);
    force = (known != forces_.end() ? *known : forces_.emplace_back(std::make_unique<OncePerStep>(*force))).get();
  }
  const RunParams& params = replica_ != nullptr ? replica_->params() : job_.input.params;
  const EngineOptions& options = replica_ != nullptr ? replica_->engine_options() : job_.options.engine;
  start_other_ranks(options.decomposition, params, state_);
  return std::make_unique<Simulation>(*job_.device, job_.input.system, params, state_, options, reporters(), forces);
}

Simulation& LiveEngine::simulation() {
  if (!simulation_) {
    simulation_ = build();
    is_state_behind_ = true;  // It has placed the virtual sites, and may have constrained the atoms.
    is_state_ahead_ = has_new_reporters_ = false;
  }
  if (std::exchange(is_state_ahead_, false)) {
    simulation_->set_state(state_);
    is_state_behind_ = true;
  }
  if (std::exchange(has_new_reporters_, false)) simulation_->set_reporters(reporters());
  return *simulation_;
}

Simulation& LiveEngine::to_change() {
  Simulation& live = simulation();
  is_state_behind_ = true;
  return live;
}

void LiveEngine::use(const std::function<void(Simulation&)>& call) {
  Simulation& live = simulation();
  try {
    call(live);
  } catch (const CallbackFailure&) {
    throw;
  } catch (const std::exception& error) {
    if (const auto* blow_up = dynamic_cast<const BlowUp*>(&error)) state_ = blow_up->last_sound_state();
    is_state_behind_ = false;
    // It ends while the error is on its way, and so does not wait for other ranks.
    const std::unique_ptr<Simulation> failed = std::move(simulation_);
    throw;
  }
}

void LiveEngine::run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
  to_change();
  use([&](Simulation& live) { live.run_until(end, pause); });
}

void LiveEngine::report_last_step(const std::function<void(Simulation&)>& afterwards) {
  simulation();
  state();
  const std::unique_ptr<Simulation> ending = std::move(simulation_);
  ending->report_last_step();
  afterwards(*ending);
}

Frame LiveEngine::frame(FrameFields fields, const ModuleNames& modules) {
  if (fields.energies || fields.forces || fields.on_device) {
    Frame result;
    std::optional<Error> refusal;
    use([&](Simulation& live) {
      try {
        result = live.evaluate(fields, modules);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::usage) throw;
        refusal = error;
      }
    });
    if (refusal) throw Error(*refusal);
    return result;
  }
  simulation();
  if (!fields.any()) return {.place = {.step = step()}, .time = job_.input.params.time_at(step()), .box = state().box};
  State now = is_state_behind_ && changes_in_place() ? simulation_->atoms() : state();
  Frame result{.place = {.step = now.step}, .time = job_.input.params.time_at(now.step), .box = now.box};
  if (fields.positions) result.positions = std::move(now.positions);
  if (fields.velocities) result.velocities = std::move(now.velocities);
  return result;
}

const State& LiveEngine::state() {
  if (is_state_behind_) state_ = simulation_->state();
  is_state_behind_ = false;
  return state_;
}

State LiveEngine::take_state() {
  state();
  return std::move(state_);
}

void LiveEngine::set_state(State state) {
  if (!changes_in_place()) simulation_.reset();
  is_state_behind_ = false;
  is_state_ahead_ = true;
  state_ = std::move(state);
  for (const auto& force : forces_) force->forget();
}

void LiveEngine::set_params(RunParams params) {
  if (!changes_in_place()) release();
  job_.input.params = std::move(params);
  if (simulation_) simulation_->follow_parameters();
}

void LiveEngine::release_reporters() {
  if (!changes_in_place()) return release();
  simulation_->set_reporters({});
  has_new_reporters_ = true;
}

void LiveEngine::release() {
  state();
  simulation_.reset();
}

void LiveEngine::set_replica(Replica* replica) {
  release();
  replica_ = replica;
}

}  // namespace octomd
