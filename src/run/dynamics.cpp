#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/text.h"
#include "engine/simulation.h"
#include "ensemble/replica.h"
#include "run/common_checkpoint.h"
#include "run/live_engine.h"
#include "run/lockstep.h"
#include "run/run.h"
#include "run/summaries.h"

namespace octomd {
namespace {

/// Timing the kernels takes some more steps, which a shorter run would notice.
constexpr std::int64_t least_steps_to_profile = 2000;

class DynamicsRun final : public Run {
 public:
  explicit DynamicsRun(Job& job) : job_(job), params_(job.input.params), engine_(job) {}

  std::int64_t step() const override { return engine_.step(); }
  Frame frame(FrameFields fields, const ModuleNames& modules) override { return engine_.frame(fields, modules); }
  std::vector<std::string> module_names() override { return engine_.simulation().module_names(); }
  const State& state() override { return engine_.state(); }
  State take_state() override { return engine_.take_state(); }
  void set_state(State state) override { engine_.set_state(std::move(state)); }
  void set_params(RunParams params) override {
    if (replica_) release_engine();
    engine_.set_params(std::move(params));
  }
  void release_reporters() override { engine_.release_reporters(); }
  void release_engine() override {
    engine_.set_replica(nullptr);
    replica_.reset();
  }

  void start_files() override {
    if (job_.exchanges()) meet_replicas();
    job_.start_files(engine_.simulation().describe());
    drop_unmatched_checkpoint(job_.files);
    if (replica_) job_.log(replica_->trials().heading());
    if (engine_.simulation().has_lost_bits()) {
      job_.announce(
          text("Note: -reprod: the bits will differ from an unbroken run's, since {}\n",
               job_.plumed ? "PLUMED cannot repeat the steps before the checkpoint"
                           : "the checkpoint is not from a -reprod run with this input, these flags and this device"));
    }
    first_step_ = step();
    job_.supervisor.introduce(length_summary(), "");
    set_clocks();
  }

  bool run_until(std::int64_t end) override {
    if (job_.exchanges()) meet_replicas();
    const std::optional<std::string> reason_to_stop = take_steps(end);
    if (reason_to_stop) job_.announce(text("{}, so the run stops at step {}\n\n", *reason_to_stop, step()));
    return !reason_to_stop;
  }

  void finish_files(bool is_complete) override {
    RunOutputs& outputs = *job_.outputs;
    // The checkpoint holds the state before the step, but replaces the old one only once the step has proved sound.
    const bool is_wanted = !is_complete || (outputs.options().final_structure && (step() > first_step_ || !has_end()));
    std::optional<Checkpoint> checkpoint;
    if (outputs.options().checkpoints && is_wanted) checkpoint = job_.take_checkpoint(state());
    const std::vector<std::string> sharing = engine_.simulation().describe_run();
    Timing timing;
    std::string kernels;
    engine_.report_last_step([&](Simulation& simulation) {
      if (job_.is_in_lockstep()) job_.member->ensemble.barrier();  // None may get two checkpoints ahead of another.
      if (checkpoint) outputs.write_checkpoint(*checkpoint);
      timing = clock_.timing(step() + 1, params_.time_step);
      if (!is_complete) return;
      job_.supervisor.note_progress(
          step(), [&] { return status(step() + 1); }, true);
      outputs.write_final_structure();
      if (job_.options.times_kernels && step() - first_step_ >= least_steps_to_profile) {
        kernels = time_kernels(simulation);
      }
    });

    outputs.log_averages();
    job_.log(as_lines(sharing));
    if (replica_) job_.log(replica_->trials().statistics());
    job_.log(text("{}Timed over steps {} to {}\n", kernels, clock_.first_step(), step()));
    job_.announce('\n' + performance_lines(timing));
  }

 private:
  bool has_end() const { return params_.step_count >= 0; }
  std::int64_t last_step() const { return params_.first_step + params_.step_count; }

  std::string length_summary() const {
    if (!has_end()) return text("Running from step {} without end\n", first_step_);
    const std::int64_t steps = last_step() - first_step_;
    return text("Running {} steps, {:g} ps\n", steps, static_cast<double>(steps) * params_.time_step);
  }

  void set_clocks() {
    const RunOptions& options = job_.options;
    if (options.reset_step) {
      reset_step_ = first_step_ + *options.reset_step;
    } else if (options.reset_halfway && has_end()) {
      reset_step_ = first_step_ + (last_step() - first_step_) / 2;
    }
    if (options.reset_halfway && options.max_seconds) reset_seconds_ = *options.max_seconds / 2;
    clock_ = since_checkpoint_ = Stopwatch(first_step_);
  }

  /// The same replicas go on with their statistics and their engines.
  void meet_replicas() {
    Ensemble& ensemble = job_.member->ensemble;
    if (Replica::meet_again(ensemble, replica_.get(), step(), job_.exchange)) return;
    if (job_.plumed_script) check_for_ensemble(*job_.plumed_script, true);
    release_engine();
    BiasEnergy bias;
    if (job_.plumed_script || !job_.forces.empty()) {
      bias = [this](std::int64_t at, const State& atoms, double potential) {
        return job_.bias_energy(at, atoms, potential);
      };
    }
    replica_ = std::make_unique<Replica>(ensemble, *job_.device, job_.input.system, params_, state(), job_.exchange,
                                         job_.options.engine, std::move(bias));
    engine_.set_replica(replica_.get());
    job_.log(replica_->trials().heading());
  }

  /// Returns the reason if it has to stop.
  std::optional<std::string> take_steps(std::int64_t last) {
    std::optional<Lockstep> lockstep;
    if (job_.is_in_lockstep()) lockstep.emplace(job_.member->ensemble, step());
    while (true) {
      const std::int64_t now = step();
      if (now == reset_step_) reset_clock();
      if (now >= last) return std::nullopt;
      const bool has_ended = job_.plumed && job_.plumed->has_ended_run();
      if (has_ended && !lockstep) {
        job_.announce(text("PLUMED ends the run at step {}\n\n", now));
        return std::nullopt;
      }
      if (has_ended) throw Error(ErrorKind::input, "PLUMED cannot end the run of one replica");
      const Wishes wishes = lockstep ? lockstep->agree(now, own_wishes(now)) : own_wishes(now);
      if (wishes.reset_clock) reset_clock();
      if (wishes.stop) return job_.reason_to_stop().value_or("Another replica has to stop");
      if (wishes.checkpoint && job_.outputs && job_.outputs->options().checkpoints) {
        job_.outputs->write_checkpoint(job_.take_checkpoint(state()));
        since_checkpoint_ = Stopwatch(now);
      }
      const std::int64_t attempt = job_.exchanges() ? replica_->next_attempt(now) : last;
      const std::int64_t interval = job_.meeting_interval();
      const std::int64_t trade =
          interval > 0 ? std::max((now + interval - 1) / interval, std::int64_t{1}) * interval + 1 : last;
      const std::int64_t meeting = lockstep ? lockstep->next_meeting() : last;
      engine_.run_until(std::min({last, reset_step_.value_or(last), attempt, trade, meeting}),
                        [&](std::int64_t reached) {
                          if (reached > clock_.first_step())
                            job_.supervisor.note_progress(
                                reached, [&] { return status(reached); }, false);
                          return !lockstep && own_wishes(reached).any();
                        });
      if (const auto warning = engine_.simulation().take_warning()) job_.announce(*warning + "\n\n");
      if (interval > 0 && step() == trade) engine_.to_change().meet(job_.all_gather());
      if (job_.exchanges() && step() == attempt)
        job_.log(replica_->attempt(job_.member->ensemble, engine_.to_change()));
    }
  }

  Wishes own_wishes(std::int64_t at) const {
    const bool has_checkpoints = job_.outputs && job_.outputs->options().checkpoints;
    return {.stop = job_.reason_to_stop().has_value(),
            .checkpoint = has_checkpoints && at > since_checkpoint_.first_step() &&
                          since_checkpoint_.seconds() >= job_.files.checkpoint_seconds,
            .reset_clock = reset_seconds_ && job_.options.since_launch.seconds() >= *reset_seconds_};
  }

  void reset_clock() {
    job_.log(text("step {}: resetting all time and cycle counters\n\n", step()));
    reset_step_.reset();
    reset_seconds_.reset();
    clock_ = Stopwatch(step());
  }

  std::string status(std::int64_t at) const {
    const Timing timing = clock_.timing(at, params_.time_step);
    std::string speed = text("{:.1f} ns/day", timing.ns_per_day());
    if (!has_end()) return speed;
    const auto steps_left = static_cast<double>(std::max<std::int64_t>(last_step() - at, 0));
    return text("{}, {} left", speed,
                duration_text(steps_left * timing.wall_seconds / static_cast<double>(timing.steps)));
  }

  /// The run is complete by now, so trouble in these extra steps must not fail it.
  static std::string time_kernels(Simulation& simulation) {
    try {
      return kernel_table(simulation.profile()) + '\n';
    } catch (const Error& error) {
      return text("The kernels could not be timed: {}\n\n", error.what());
    }
  }

  Job& job_;
  const RunParams& params_;
  std::unique_ptr<Replica> replica_;
  LiveEngine engine_;
  std::int64_t first_step_ = 0;  ///< Of the files.
  std::optional<std::int64_t> reset_step_;
  std::optional<double> reset_seconds_;
  Stopwatch clock_, since_checkpoint_;
};

}  // namespace

std::unique_ptr<Run> make_dynamics(Job& job) { return std::make_unique<DynamicsRun>(job); }

}  // namespace octomd
