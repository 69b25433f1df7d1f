#include "run/driver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "forces/modules.h"
#include "model/check.h"
#include "model/maxwell.h"
#include "ranks/threads.h"
#include "run/common_checkpoint.h"
#include "run/joined_plumed.h"
#include "run/restart.h"

namespace octomd {
namespace {

/// A lock guards the files that grow, but not those that are replaced whole.
void refuse_shared_files(const OutputOptions& outputs, Ensemble& ensemble) {
  const OutputNames& names = outputs.names;
  for (const auto& [path, is_written] : {std::pair{names.log, true},
                                         {names.checkpoint, outputs.checkpoints},
                                         {names.structure, outputs.final_structure}}) {
    std::error_code ignored;
    const std::string own =
        is_written ? std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored) : "";
    const std::vector<std::string> all = ensemble.all_gather(own);
    if (!own.empty() && std::ranges::find(all, own) - all.begin() < ensemble.index()) {
      throw Error(ErrorKind::usage, text("another simulation would also write {}", own),
                  "name each folder of -multidir once, and keep the outputs inside it");
    }
  }
}

/// Adds the structure of a blow-up to the error, and the error to the log.
Error leave_evidence(Job& job, const Error& cause) {
  if (!job.outputs) return cause;
  Error error = cause;
  if (cause.kind() == ErrorKind::unstable && job.files.dumps_blow_up) {
    const auto* blow_up = dynamic_cast<const BlowUp*>(&cause);
    const State& state = blow_up != nullptr ? blow_up->last_sound_state() : job.input.state;
    std::string structure;
    try {
      structure =
          text("the atoms at step {} are in {}", state.step, job.outputs->write_blow_up_structure(state).string());
    } catch (const Error& second) {
      structure = second.what();
    }
    error = {cause.kind(), text("{}\n  {}", cause.what(), structure), cause.hint()};
  }
  try {
    job.log(text("\nFatal error:\n{}\n{}\n", error.what(), error.hint()));
  } catch (const Error& second) {
    // The disk is full, most likely, which the first error then says too.
    if (error.kind() != ErrorKind::io) job.supervisor.tell(text("error: {}\n", second.what()));
  }
  return error;
}

}  // namespace

Driver::Driver(TprFile input, std::unique_ptr<Device> device, RunOptions options, Supervisor& supervisor)
    : job_{std::move(input), std::move(device), std::move(options), supervisor},
      run_(kind() == RunKind::dynamics ? make_dynamics(job_) : make_minimisation(job_)) {
  for (const ModuleKind* module : module_kinds()) {
    const char* name = module->input.name;
    if (name == nullptr) continue;
    module->read_input(job_.options.module_inputs.try_emplace(name, text("{}.xvg", name)).first->second,
                       job_.input.params);
  }
  // A minimisation counts from 0, whatever `init-step` is.
  if (kind() == RunKind::minimisation) job_.input.state.step = job_.input.params.first_step = 0;
  step_ = run_->step();
  // A reproducible run chooses its lists and grids for this state, also if it continues from a checkpoint.
  if (job_.device->is_reproducible()) job_.options.engine.origin = std::make_shared<const State>(job_.input.state);
}

RunKind Driver::kind() const { return params().traits().minimises ? RunKind::minimisation : RunKind::dynamics; }

NativeDevice Driver::native_device() const {
  if (const std::optional<NativeDevice> native = job_.device->native()) return *native;
  throw Error(ErrorKind::unsupported,
              text("the {} back end cannot share its memory", job_.device->properties().backend),
              "use cuda, hip or cpu");
}

void Driver::require_dynamics(std::string_view action) const {
  if (kind() != RunKind::dynamics) throw Error(ErrorKind::usage, text("only dynamics can {}", action));
}

void Driver::require_no_files(std::string_view action) const {
  if (job_.outputs) throw Error(ErrorKind::usage, text("cannot {} while files are being written", action));
}

void Driver::require_plumed_to_wait() const {
  if (!job_.plumed) return;
  throw Error(ErrorKind::usage, "cannot continue from a checkpoint, since PLUMED has started without it",
              "read the checkpoint before the first step or frame");
}

void Driver::watch(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    step_ = run_->step();
    throw leave_evidence(job_, error);
  } catch (const AnotherRankFailed&) {
    step_ = run_->step();
    // It may also be of another simulation, whose own log says why.
    if (job_.options.engine.decomposition.ranks != nullptr)
      leave_evidence(job_, {ErrorKind::device, "another domain has failed", "the standard error has the cause"});
    throw;
  } catch (...) {
    step_ = run_->step();
    throw;
  }
  step_ = run_->step();
}

void Driver::add_observer(std::unique_ptr<Reporter> observer) {
  run_->release_reporters();
  job_.observers.push_back(std::move(observer));
}

void Driver::add_force(std::unique_ptr<HostForce> force) {
  require_no_files("add a force");
  run_->release_engine();
  job_.forces.push_back(std::move(force));
}

void Driver::add_plumed(PlumedScript script) {
  require_no_files("add PLUMED");
  if (job_.plumed_script) throw Error(ErrorKind::usage, "the simulation has a PLUMED script already");
  Plumed::check(script);
  if (script.replica) script.mpi_group = group_for_plumed(script, job_.member->ensemble);
  run_->release_engine();
  job_.plumed_script = std::move(script);
}

void Driver::introduce_modules() {
  const AllGather all_gather = job_.all_gather();
  const int interval_before = job_.meeting_interval();
  for (const ModuleKind* kind : module_kinds()) {
    if (kind->join != nullptr) kind->join(all_gather, job_.input.params);
  }
  if (interval_before > 0 || job_.meeting_interval() > 0) run_->release_engine();
}

void Driver::join(const Member& member, ExchangeOptions exchange) {
  if (exchange.interval > 0) require_dynamics("exchange replicas");
  job_.member = &member;
  introduce_modules();
  job_.exchange = exchange;
}

void Driver::claim_files(FileOptions files, RunKind run_kind) {
  require_no_files("start other files");
  OutputOptions& outputs = files.outputs;
  outputs.kind = run_kind;
  outputs.checkpoints = run_kind == RunKind::dynamics && files.checkpoint_seconds >= 0;
  outputs.final_structure = outputs.final_structure && run_kind != RunKind::rerun;
  outputs.is_one_of_several = job_.member != nullptr && job_.member->ensemble.count() > 1;

  const State& present = run_->state();
  if (job_.is_in_lockstep()) {
    find_common_checkpoint(files, job_.input, job_.options, job_.member->ensemble);
  }
  std::optional<Restart> restart = find_restart(files, job_.input, job_.options);
  if (restart) require_plumed_to_wait();
  const State& start = restart ? restart->checkpoint.state : present;
  const std::int64_t step_count = count_steps(job_.input.params, start.step, job_.options);
  if (job_.is_joined_by_plumed()) {
    require_same_steps(job_.member->ensemble, run_kind == RunKind::dynamics, start.step,
                       step_count < 0 ? std::nullopt : std::optional(job_.input.params.first_step + step_count));
  }
  if (job_.member != nullptr) refuse_shared_files(outputs, job_.member->ensemble);
  auto claimed = std::make_unique<RunOutputs>(job_.input, start, outputs,
                                              restart && restart->appends ? &restart->checkpoint : nullptr);

  run_->release_reporters();
  job_.outputs = std::move(claimed);
  job_.input.params.step_count = step_count;
  if (restart) {
    continue_from(std::move(restart->checkpoint.state));
  } else {
    files.restart.reset();
  }
  job_.files = std::move(files);
}

void Driver::close_files() {
  run_->release_reporters();
  job_.outputs.reset();
}

void Driver::open_files(FileOptions files) {
  claim_files(std::move(files), kind());
  try {
    watch([&] { run_->start_files(); });
  } catch (...) {
    if (!job_.outputs->is_started()) close_files();
    throw;
  }
}

bool Driver::run(std::int64_t steps) {
  if (steps < 0 || steps > endless_steps) throw Error(ErrorKind::usage, text("cannot run {} steps", steps));
  if (job_.member == nullptr && job_.meeting_interval() > 0) introduce_modules();
  bool is_complete = false;
  watch([&] { is_complete = run_->run_until(step_ + steps); });
  return is_complete;
}

bool Driver::run_to_end() {
  return run(params().step_count < 0 ? endless_steps : params().first_step + params().step_count - step_);
}

void Driver::finish_files(bool is_complete) {
  if (!job_.outputs) throw Error(ErrorKind::usage, "no files are being written");
  watch([&] { run_->finish_files(is_complete); });
  job_.log_end();
  close_files();
}

bool Driver::rerun(const std::filesystem::path& trajectory, std::optional<FileOptions> files) {
  require_no_files("rerun a trajectory");
  for (const auto& module : params().modules) {
    if (module->learns())
      throw Error(ErrorKind::unsupported, text("a rerun cannot have {}, which learns from a path", module->name()));
  }
  // The engine of a run that goes on has told the host's forces which step is next.
  if (job_.plumed || !job_.forces.empty()) run_->release_engine();
  if (files) claim_files(std::move(*files), RunKind::rerun);
  try {
    bool is_complete = false;
    watch([&] { is_complete = run_rerun(job_, trajectory); });
    job_.log_end();
    close_files();
    return is_complete;
  } catch (...) {
    close_files();
    throw;
  }
}

Frame Driver::frame(FrameFields fields, const ModuleNames& modules) {
  Frame result;
  watch([&] { result = run_->frame(fields, modules); });
  return result;
}

const State& Driver::state() {
  frame({});  // A fresh input is constrained first.
  return run_->state();
}

std::vector<std::string> Driver::module_names() {
  frame({});
  return run_->module_names();
}

void Driver::draw_velocities(double temperature, std::uint64_t seed) {
  require_dynamics("draw velocities");
  if (!std::isfinite(temperature) || temperature < 0) {
    throw Error(ErrorKind::usage, text("cannot draw velocities at {} K", temperature));
  }
  change_state([&](State& state) {
    state.velocities = maxwell_velocities(system(), params(), temperature, seed);
    state.has_drawn_velocities = true;
    state.coupling.half_step_kinetic.clear();
    state.coupling.is_at_full_step = params().traits().has_half_kicks;
  });
  frame({});
}

void Driver::change_state(const std::function<void(State&)>& change) {
  State state = run_->state();
  change(state);
  if (state.step != run_->state().step) require_no_files("go to another step");
  check_state(system(), params(), state);
  replace_state(std::move(state));
}

void Driver::set_positions(std::vector<Vec3f> positions) {
  check_vectors(system(), positions, "position");
  State state = run_->take_state();
  state.positions = std::move(positions);
  state.forget_path();
  replace_state(std::move(state));
}

void Driver::set_velocities(std::vector<Vec3f> velocities) {
  check_vectors(system(), velocities, "velocity");
  State state = run_->take_state();
  state.velocities = std::move(velocities);
  state.coupling.half_step_kinetic.clear();
  replace_state(std::move(state));
}

void Driver::replace_state(State state) {
  state.replay.reset();
  if (job_.device->is_reproducible()) job_.options.engine.origin = std::make_shared<const State>(state);
  run_->set_state(std::move(state));
  step_ = run_->step();
}

void Driver::change_params(const std::function<void(RunParams&)>& change) {
  require_no_files("change a setting");
  RunParams changed = params();
  change(changed);
  check_input(system(), changed, run_->state());
  run_->set_params(std::move(changed));
}

void Driver::continue_from(State state) {
  run_->release_engine();
  run_->set_state(std::move(state));
  job_.is_continued = true;
  step_ = run_->step();
}

void Driver::save_checkpoint(const std::filesystem::path& path) {
  require_dynamics("write a checkpoint");
  replace_file(path, encode_checkpoint(job_.take_checkpoint(state()), job_.input));
}

void Driver::load_checkpoint(const std::filesystem::path& path) {
  require_dynamics("read a checkpoint");
  require_no_files("read a checkpoint");
  require_plumed_to_wait();
  State state = read_checkpoint(path, job_.input, job_.options.input.string()).state;
  check_state(system(), params(), state);
  continue_from(std::move(state));
}

}  // namespace octomd
