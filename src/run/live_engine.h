#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/simulation.h"
#include "ensemble/replica.h"
#include "run/run.h"

namespace octomd {

/// A job's Simulation, and the state on the host beside it. Each is brought up to date only when it is needed, so
/// several changes or questions in a row cost one copy. The job must outlive it.
class LiveEngine {
 public:
  explicit LiveEngine(Job& job);
  ~LiveEngine();

  std::int64_t step() const { return simulation_ && !is_state_ahead_ ? simulation_->step() : state_.step; }

  /// For questions.
  Simulation& simulation();
  /// For a call that moves the atoms.
  Simulation& to_change();

  /// As in Simulation. After a failure, the state is the latest that is known to be sound.
  void run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause);
  /// `afterwards` may do with the simulation what it likes.
  void report_last_step(const std::function<void(Simulation&)>& afterwards);

  // As in Run.
  Frame frame(FrameFields fields, const ModuleNames& modules);
  const State& state();
  State take_state();
  void set_state(State state);
  void set_params(RunParams params);
  void release_reporters();

  /// The replica, which may be null, chooses how the next simulation is built.
  void set_replica(Replica* replica);

 private:
  class OncePerStep;

  std::vector<Reporter*> reporters() const;
  /// A reproducible run starts afresh after a change, so that its bits do not depend on what came before.
  bool changes_in_place() const;
  std::unique_ptr<Simulation> build();
  void release();
  void use(const std::function<void(Simulation&)>& call);

  Job& job_;
  State& state_;
  bool is_state_behind_ = false, is_state_ahead_ = false, has_new_reporters_ = false;
  Replica* replica_ = nullptr;
  std::vector<std::unique_ptr<OncePerStep>> forces_;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace octomd
