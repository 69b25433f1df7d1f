#include <algorithm>
#include <memory>
#include <optional>

#include "base/text.h"
#include "cli/common_checkpoint.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/job.h"
#include "cli/lockstep.h"
#include "cli/plumed.h"
#include "cli/progress.h"
#include "cli/ranks.h"
#include "cli/summaries.h"
#include "engine/simulation.h"
#include "ensemble/replica.h"

namespace octomd {
namespace {

/// Timing the kernels takes some more steps, which a shorter run would notice.
constexpr std::int64_t least_steps_to_profile = 2000;

std::optional<Replica> make_replica(const Job& job) {
  if (job.options.exchange.interval == 0) return std::nullopt;
  return Replica(job.member.ensemble, job.input.system, job.input.params, job.input.state, job.options.exchange);
}

Simulation make_simulation(const Job& job, std::optional<Replica>& replica, Plumed* plumed) {
  const TprFile& input = job.input;
  std::vector<Reporter*> reporters = job.outputs.reporters();
  if (replica) reporters.push_back(&*replica);
  const EngineOptions options =
      replica ? replica->adapt(job.options.engine, job.device, input.system, input.state) : job.options.engine;
  std::vector<HostForce*> forces;
  if (plumed != nullptr) forces.push_back(plumed);
  const RunParams& params = replica ? replica->params() : input.params;
  start_other_ranks(options.decomposition, params, input.state);
  return {job.device, input.system, params, input.state, options, reporters, forces};
}

class DynamicsRun {
 public:
  explicit DynamicsRun(const Job& job)
      : job_(job),
        options_(job.options),
        params_(job.input.params),
        replica_(make_replica(job)),
        plumed_(options_.plumed ? std::make_unique<Plumed>(*options_.plumed, job.input) : nullptr),
        simulation_(make_simulation(job, replica_, plumed_.get())),
        first_step_(simulation_.step()),
        has_end_(params_.step_count >= 0),
        last_step_(params_.first_step + (has_end_ ? params_.step_count : endless_steps)),
        progress_(options_.verbose, options_.progress_steps) {
    if (options_.reset_step) {
      reset_step_ = first_step_ + *options_.reset_step;
    } else if (options_.reset_halfway && has_end_) {
      reset_step_ = first_step_ + (last_step_ - first_step_) / 2;
    }
    if (options_.reset_halfway && options_.max_seconds) reset_seconds_ = *options_.max_seconds / 2;
    if (replica_) lockstep_.emplace(job.member.ensemble, first_step_);
  }

  bool run() {
    job_.start(simulation_.describe());
    drop_unmatched_checkpoint(options_);
    if (replica_) job_.outputs.log(replica_->trials().heading());
    if (simulation_.has_seam()) {
      job_.announce(
          text("Note: -reprod: the bits will differ from an unbroken run's, since {}\n",
               plumed_ ? "PLUMED cannot repeat the steps before the checkpoint"
                       : "the checkpoint is not from a -reprod run with this input, these flags and this device"));
    }
    if (!options_.quiet) say(length_summary());
    clock_ = since_checkpoint_ = Stopwatch(first_step_);
    const std::optional<std::string> reason_to_stop = take_steps();
    const bool is_finished = !reason_to_stop;
    const std::int64_t step = simulation_.step();
    if (reason_to_stop) {
      progress_.end_line();
      job_.announce(text("{}, so the run stops at step {}\n\n", *reason_to_stop, step));
    }

    end_with_last_step(is_finished);
    const Timing timing = clock_.timing(step + 1, params_.time_step);
    if (is_finished) progress_.show(step, status(step + 1));
    progress_.end_line();
    if (is_finished) job_.outputs.write_final_structure();

    job_.outputs.log_averages();
    job_.outputs.log(as_lines(simulation_.describe_sharing()));
    if (replica_) job_.outputs.log(replica_->trials().statistics());
    const bool is_alone = job_.member.seat.on_node == 1;
    if (is_finished && is_alone && step - first_step_ >= least_steps_to_profile) log_kernel_times();
    job_.outputs.log(text("Timed over steps {} to {}\n", clock_.first_step(), step));
    job_.announce('\n' + performance_lines(timing));
    return is_finished;
  }

 private:
  std::string length_summary() const {
    if (!has_end_) return text("Running from step {} without end\n", first_step_);
    const std::int64_t steps = last_step_ - first_step_;
    return text("Running {} steps, {:g} ps\n", steps, static_cast<double>(steps) * params_.time_step);
  }

  /// Takes all steps but the last. Returns the reason if it stops early.
  std::optional<std::string> take_steps() {
    while (true) {
      const std::int64_t step = simulation_.step();
      if (step == reset_step_) reset_clock(step);
      if (step >= last_step_) return std::nullopt;
      if (plumed_ && plumed_->has_ended_run()) {
        progress_.end_line();
        job_.announce(text("PLUMED ends the run at step {}\n\n", step));
        return std::nullopt;
      }
      const Wishes wishes = lockstep_ ? lockstep_->agree(step, own_wishes(step)) : own_wishes(step);
      if (wishes.reset_clock) reset_clock(step);
      if (wishes.stop) return job_.reason_to_stop().value_or("Another replica has to stop");
      if (wishes.checkpoint) {
        job_.outputs.write_checkpoint(take_checkpoint());
        since_checkpoint_ = Stopwatch(step);
      }
      const std::int64_t attempt = replica_ ? replica_->next_attempt(step) : endless_steps;
      const std::int64_t meeting = lockstep_ ? lockstep_->next_meeting() : endless_steps;
      const std::int64_t end = std::min({last_step_, reset_step_.value_or(last_step_), attempt, meeting});
      simulation_.run_until(end, [this](std::int64_t reached) {
        if (reached > clock_.first_step() && progress_.is_due(reached)) progress_.show(reached, status(reached));
        return !lockstep_ && own_wishes(reached).any();
      });
      if (const auto warning = simulation_.take_warning()) {
        progress_.end_line();
        job_.announce(*warning + "\n\n");
      }
      if (simulation_.step() == attempt) job_.outputs.log(replica_->attempt(simulation_));
    }
  }

  Wishes own_wishes(std::int64_t step) const {
    return {.stop = job_.reason_to_stop().has_value(),
            .checkpoint = is_checkpoint_due(step),
            .reset_clock = is_reset_time()};
  }

  Checkpoint take_checkpoint() {
    if (plumed_) plumed_->note_checkpoint();
    return job_.outputs.take_checkpoint(simulation_.state());
  }

  bool is_checkpoint_due(std::int64_t step) const {
    return options_.outputs.checkpoints && step > since_checkpoint_.first_step() &&
           since_checkpoint_.seconds() >= options_.checkpoint_seconds;
  }

  bool is_reset_time() const { return reset_seconds_ && job_.since_launch.seconds() >= *reset_seconds_; }

  void reset_clock(std::int64_t step) {
    job_.outputs.log(text("step {}: resetting all time and cycle counters\n\n", step));
    reset_step_.reset();
    reset_seconds_.reset();
    clock_ = Stopwatch(step);
  }

  /// The checkpoint holds the state before the step, but replaces the old one only once the step has proved sound.
  void end_with_last_step(bool is_finished) {
    const bool is_wanted = !is_finished || (options_.outputs.final_structure && simulation_.step() > first_step_);
    std::optional<Checkpoint> checkpoint;
    if (options_.outputs.checkpoints && is_wanted) checkpoint = take_checkpoint();
    simulation_.report_last_step();
    if (replica_) job_.member.ensemble.barrier();  // None may get two checkpoints ahead of another.
    if (checkpoint) job_.outputs.write_checkpoint(*checkpoint);
  }

  std::string status(std::int64_t step) const {
    const Timing timing = clock_.timing(step, params_.time_step);
    std::string speed = text("{:.1f} ns/day", timing.ns_per_day());
    if (!has_end_) return speed;
    const auto steps_left = static_cast<double>(std::max<std::int64_t>(last_step_ - step, 0));
    return text("{}, {} left", speed,
                duration_text(steps_left * timing.wall_seconds / static_cast<double>(timing.steps)));
  }

  /// The run is complete by now, so trouble in these extra steps must not fail it.
  void log_kernel_times() {
    std::string table;
    try {
      table = kernel_table(simulation_.profile());
    } catch (const Error& error) {
      table = text("The kernels could not be timed: {}\n", error.what());
    }
    job_.outputs.log(table + '\n');
  }

  const Job& job_;
  const MdrunOptions& options_;
  const RunParams& params_;
  std::optional<Replica> replica_;
  std::unique_ptr<Plumed> plumed_;
  Simulation simulation_;
  std::optional<Lockstep> lockstep_;
  std::int64_t first_step_;
  bool has_end_;
  std::int64_t last_step_;
  std::optional<std::int64_t> reset_step_;
  std::optional<double> reset_seconds_;
  Stopwatch clock_, since_checkpoint_;
  Progress progress_;
};

}  // namespace

bool run_dynamics(const Job& job) { return DynamicsRun(job).run(); }

}  // namespace octomd
