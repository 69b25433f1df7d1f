#include "run/live_engine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "run/ranks.h"

namespace octomd {
namespace {

class LastFrame final : public Reporter {
 public:
  explicit LastFrame(FrameFields fields) : fields_(fields) {}

  FrameFields needs(StepPlace /*place*/) const override { return fields_; }
  void report(const Frame& given) override { frame = given; }

  Frame frame;

 private:
  FrameFields fields_;
};

}  // namespace

/// A frame and then a run may both ask a force about one step.
class LiveEngine::OncePerStep final : public HostForce {
 public:
  explicit OncePerStep(HostForce& force) : force_(&force) {}

  const HostForce* force() const { return force_; }
  void forget() { known_step_.reset(); }

  bool has_energy() const override { return force_->has_energy(); }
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

std::unique_ptr<Simulation> LiveEngine::build(const std::vector<Reporter*>& reporters) {
  std::vector<HostForce*> forces = job_.host_forces(RunKind::dynamics);
  for (HostForce*& force : forces) {
    const auto known = std::ranges::find(forces_, force, &OncePerStep::force);
    force = (known != forces_.end() ? *known : forces_.emplace_back(std::make_unique<OncePerStep>(*force))).get();
  }
  const RunParams& params = replica_ != nullptr ? replica_->params() : job_.input.params;
  const EngineOptions& options = replica_ != nullptr ? replica_->engine_options() : job_.options.engine;
  start_other_ranks(options.decomposition, params, state_);
  return std::make_unique<Simulation>(*job_.device, job_.input.system, params, state_, options, reporters, forces);
}

Simulation& LiveEngine::simulation() {
  if (!simulation_) {
    std::vector<Reporter*> reporters = job_.reporters();
    if (replica_ != nullptr) reporters.push_back(replica_);
    simulation_ = build(reporters);
    is_state_behind_ = true;  // It has placed the virtual sites, and may have constrained the atoms.
  }
  return *simulation_;
}

Simulation& LiveEngine::to_change() {
  Simulation& live = simulation();
  is_state_behind_ = true;
  return live;
}

void LiveEngine::use(const std::function<void(Simulation&)>& call) {
  Simulation& live = to_change();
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
  use([&](Simulation& live) { live.run_until(end, pause); });
}

void LiveEngine::report_last_step(const std::function<void(Simulation&)>& afterwards) {
  simulation();
  state();
  const std::unique_ptr<Simulation> ending = std::move(simulation_);
  ending->report_last_step();
  afterwards(*ending);
}

Frame LiveEngine::frame(FrameFields fields) {
  if (fields.energies || fields.forces) {
    release();
    LastFrame keeper(fields);
    build({&keeper})->report_last_step();
    return std::move(keeper.frame);
  }
  simulation();
  const State& now = state();
  Frame result{.place = {.step = now.step}, .time = job_.input.params.time_at(now.step), .box = now.box};
  if (fields.positions) result.positions = now.positions;
  if (fields.velocities) result.velocities = now.velocities;
  return result;
}

const State& LiveEngine::state() {
  if (is_state_behind_) state_ = simulation_->state();
  is_state_behind_ = false;
  return state_;
}

void LiveEngine::set_state(State state) {
  simulation_.reset();
  is_state_behind_ = false;
  state_ = std::move(state);
  for (const auto& force : forces_) force->forget();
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
