#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "base/text.h"
#include "engine/descent.h"
#include "engine/tuning.h"
#include "forces/nonbonded/kernel_choice.h"
#include "model/option_lines.h"
#include "run/run.h"

namespace octomd {
namespace {

/// Scripts look for these words of GROMACS's.
std::string verdict(const Descent& descent, const Minimisation& settings) {
  const std::string_view method = word_for(
      settings.method, {"Steepest Descents", "Polak-Ribiere Conjugate Gradients", "Low-Memory BFGS Minimizer"});
  const double goal = settings.force_tolerance;
  const std::int64_t steps = descent.progress().step + 1;  // GROMACS counts the starting structure.
  if (descent.has_converged()) return text("{} converged to Fmax < {:g} in {} steps\n", method, goal, steps);
  if (descent.is_stuck()) {
    return text("{} converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.\n",
                method, steps, goal);
  }
  return text("{} did not converge to Fmax < {:g} in {} steps.\n", method, goal, steps);
}

class MinimisationRun final : public Run {
 public:
  explicit MinimisationRun(Job& job) : job_(job), state_(job.input.state) {}

  std::int64_t step() const override { return is_started_ ? descent_->progress().step : state_.step; }

  bool run_until(std::int64_t end) override {
    Descent& descent = started();
    const std::vector<Reporter*> reporters = job_.reporters();
    if (!std::exchange(has_first_frame_, true)) descent.report({.step = step(), .is_first = true}, reporters);
    while (step() < end && !descent.has_converged() && !descent.is_stuck()) {
      job_.supervisor.note_progress(
          step(), [&] { return status(descent.progress()); }, false);
      if (const auto reason = job_.reason_to_stop()) {
        job_.announce(text("{}, so the minimisation stops\n", *reason));
        return false;
      }
      if (descent.step()) descent.report({.step = step()}, reporters);
    }
    return true;
  }

  void start_files() override {
    started();
    job_.start_files({describe_pair_kernel(tiles())});
    has_first_frame_ = false;
  }

  void finish_files(bool is_complete) override {
    run_until(step());
    // As in GROMACS, the result has the number after the last step's.
    descent_->report({.step = step() + 1, .is_last = true}, job_.outputs->reporters());
    if (is_complete) {
      job_.outputs->write_final_structure();
    } else {
      job_.announce(text("Its best structure is the last frame of {}\n", job_.outputs->options().names.trr.string()));
    }
    const MinimisationProgress best = descent_->progress();
    job_.announce(
        text("\n{}Potential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom {}\n"
             "Norm of force     = {:14.7e}\n",
             verdict(*descent_, std::get<Minimisation>(job_.input.params.method)), best.potential, best.max_force,
             best.max_force_atom + 1, best.force_norm));
  }

  void set_params(RunParams params) override {
    release_engine();
    job_.input.params = std::move(params);
  }

  Frame frame(FrameFields fields, const ModuleNames& modules) override {
    if (modules) throw Error(ErrorKind::usage, "only dynamics can evaluate some modules alone");
    if (fields.on_device) throw Error(ErrorKind::usage, "only dynamics can leave a frame on the device");
    const State& now = state();
    Frame result{.place = {.step = now.step}, .box = now.box};
    if (fields.energies || fields.forces) result = descent().evaluate(now);
    if (fields.positions) result.positions = now.positions;
    if (fields.velocities) result.velocities = now.velocities;
    return result;
  }

  std::vector<std::string> module_names() override { return {}; }

  const State& state() override {
    if (is_started_) {
      state_.step = step();
      state_.positions = descent_->positions();
    }
    return state_;
  }

  void set_state(State state) override {
    state_ = std::move(state);
    is_started_ = has_first_frame_ = false;
  }

  void release_reporters() override {}

  void release_engine() override {
    state();
    descent_.reset();
    is_started_ = false;
  }

 private:
  std::optional<TileShape> tiles() const { return choose_tiles(*job_.device, job_.options.engine.pair_kernel); }

  Descent& descent() {
    const TprFile& input = job_.input;
    if (!descent_)
      descent_.emplace(*job_.device, input.system, input.params, state_, tiles(),
                       job_.host_forces(RunKind::minimisation));
    return *descent_;
  }

  Descent& started() {
    if (!is_started_) descent().start(state_);
    is_started_ = true;
    return *descent_;
  }

  static std::string status(const MinimisationProgress& best) {
    return text("Epot {:.6e}, Fmax {:.5e} on atom {}", best.potential, best.max_force, best.max_force_atom + 1);
  }

  Job& job_;
  State& state_;  ///< It lags behind a descent that has started.
  std::optional<Descent> descent_;
  bool is_started_ = false, has_first_frame_ = false;
};

}  // namespace

std::unique_ptr<Run> make_minimisation(Job& job) { return std::make_unique<MinimisationRun>(job); }

}  // namespace octomd
