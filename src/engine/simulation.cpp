#include "engine/simulation.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <limits>
#include <utility>

#include "base/text.h"
#include "engine/anchor.h"
#include "engine/blow_up.h"
#include "engine/frame_writer.h"
#include "engine/list_tuner.h"
#include "engine/orders.h"
#include "engine/stepper.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {

bool gains_from_shorter_cutoff(Device& device, const System& system, const EngineOptions& options) {
  constexpr int atoms_to_fill_a_compute_unit = 500;
  const Communicator* ranks = options.decomposition.ranks;
  if (options.keeps_cutoff || device.properties().backend != "cuda" || (ranks != nullptr && ranks->size() > 1))
    return false;
  return system.atom_count() >= atoms_to_fill_a_compute_unit * own_compute_units(device) &&
         !choose_tiles(device, options.pair_kernel);
}

class Simulation::Impl {
 public:
  Impl(Device& device, const System& system, const RunParams& params, const State& state, const EngineOptions& options,
       const std::vector<Reporter*>& reporters, const std::vector<HostForce*>& host_forces)
      : device_(device),
        system_(system),
        params_(params),
        options_(options),
        tuning_(first_tuning(origin_of(state))),
        stepper_(device, system, params, state, origin_of(state), tuning_, options.decomposition, host_forces),
        host_(stepper_.host_forces()),
        schedule_(params, stepper_.integrator(), reporters, state.step, !peers().is_alone()),
        writer_(reporters),
        step_(state.step),
        reached_(state.step) {
    // Neither can take back a step that it has passed.
    if (device.is_reproducible() || host_ != nullptr)
      schedule_.watch_closely_until(std::numeric_limits<std::int64_t>::max());
    if (!device.is_reproducible()) return;
    anchor_.emplace(Snapshot(stepper_.domain()));
    // A host force has not seen the steps that joining would repeat.
    if (state.is_restart) has_seam_ = host_ != nullptr || !join(*anchor_, state);
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    // After a failure the other ranks may be anywhere, and whoever started them ends them.
    if (std::uncaught_exceptions() > 0) return;
    try {
      give({Order::Call::end}, peers());
    } catch (const std::exception&) {
      // Another rank has failed, and says why.
    }
  }

  std::int64_t step() const { return step_; }
  bool has_seam() const { return has_seam_; }
  const Peers& peers() const { return stepper_.peers(); }
  std::optional<std::string> take_warning() { return std::exchange(warning_, std::nullopt); }

  void run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
    std::int64_t queued = step_;
    while (step_ < end) {
      while (stepper_.can_launch() && queued < end) {
        const std::int64_t limit = queued < cut_ ? cut_ : queued == cut_ ? cut_ + 1 : end;
        queued = stepper_.launch(schedule_.next_batch(queued, std::min(limit, end), tuning_.list));
      }
      if (!land() || review_list()) queued = step_;
      if (halt_) end = *std::exchange(halt_, std::nullopt);
      if (pause && pause(reached_)) {
        const std::int64_t interval = tuning_.list.search_interval;
        end = std::min(end, (std::max(queued, reached_) + interval - 1) / interval * interval);
      }
      peers().agree(end);
    }
    writer_.flush();
    if (host_ != nullptr) host_->rethrow_failure();
  }

  void report_last_step() {
    const std::int64_t last = step_;
    do {
      run_until(last, {});
      stepper_.launch(schedule_.last_batch(last, tuning_.list));
    } while (!land());
    writer_.flush();
  }

  State state() const {
    if (!anchor_) return stepper_.read_state(step_);
    // Placing the sites once more may change their last bits.
    Snapshot& now = stepper_.spare_snapshot();
    now.take();
    State state = stepper_.read_state(step_);
    now.restore();
    const bool is_anchor = schedule_.restarts_at(step_);
    const std::int64_t from = is_anchor ? step_ : anchor_->step;
    state.replay = std::make_shared<const Replay>(
        Replay{replay_fingerprint(system_, params_), from, from == schedule_.first_step(),
               is_anchor ? choices() : anchor_->choices, (is_anchor ? now : anchor_->snapshot).read()});
    return state;
  }

  void replace_atoms(State state) {
    if (!peers().is_alone()) agree_on(state, peers().ranks());
    state.step = step_;
    state.is_restart = true;
    stepper_.replace_atoms(state);
    schedule_.restart_at(step_);
  }

  std::vector<std::string> describe() const {
    std::vector<std::string> lines = describe_tuning(tuning_, params_);
    if (const Decomposition* decomposition = stepper_.decomposition()) {
      const DomainCounts& counts = decomposition->counts();
      lines.push_back(text("Domain decomposition grid {} x {} x {}", counts[0], counts[1], counts[2]));
    }
    return lines;
  }

  std::vector<std::string> describe_sharing() const {
    std::vector<std::string> lines;
    if (list_changes_ > 0) {
      lines = describe_list(tuning_.list);
      lines.insert(lines.begin(), text("Changes of the pair lists, to follow the atoms: {}. The last was at step {}:",
                                       list_changes_, last_list_change_));
    }
    if (!peers().is_alone()) std::ranges::copy(stepper_.decomposition()->describe_work(), std::back_inserter(lines));
    return lines;
  }

  std::vector<KernelTime> profile() {
    Schedule schedule(params_, stepper_.integrator(), {}, step_ - 1);
    const std::int64_t interval = tuning_.list.search_interval;
    const std::int64_t first = (step_ + interval - 1) / interval * interval;
    return stepper_.profile(schedule.next_batch(first, first + Schedule::longest_batch, tuning_.list));
  }

 private:
  const State& origin_of(const State& state) const {
    return device_.is_reproducible() && options_.origin ? *options_.origin : state;
  }

  /// Repeats the steps that led to the state, from its record. If they lead elsewhere, it starts from the state itself.
  bool join(Anchor& anchor, const State& target) {
    const Replay* replay = target.replay.get();
    if (replay == nullptr || replay->fingerprint != replay_fingerprint(system_, params_)) return false;
    Snapshot ordinary(stepper_.domain());
    ordinary.take();
    const std::vector<double> first_choices = choices();
    if (take_choices(replay->choices) && replay->step <= target.step &&
        replay->step >= target.step - Schedule::anchor_period(tuning_.list) &&
        anchor.load(*replay, stepper_.domain())) {
      schedule_.set_first_step(replay->is_first_step ? std::optional(anchor.step) : std::nullopt);
      go_back(anchor.snapshot, anchor.step);
      if (leads_to(target)) return true;
    }
    schedule_.set_first_step(target.step);
    go_back(ordinary, target.step);
    take_choices(first_choices);
    return false;
  }

  std::vector<double> choices() const {
    std::vector<double> values = tuner_->save();
    std::ranges::copy(stepper_.forces().long_molecules().widened(), std::back_inserter(values));
    return values;
  }

  bool take_choices(std::span<const double> values) {
    if (!tuner_->load(values)) return false;
    set_list(tuner_->choose());
    for (const double type : values) {
      if (!(type >= 0 && type < static_cast<double>(system_.molecule_types.size()))) return false;
      stepper_.forces().widen(static_cast<int>(type));
    }
    return true;
  }

  bool leads_to(const State& target) {
    try {
      run_until(target.step, {});
    } catch (const BlowUp&) {
      return false;
    }
    const State reached = state();
    return reached.positions == target.positions && reached.velocities == target.velocities;
  }

  void set_list(const ListSettings& list) {
    tuning_.list = list;
    stepper_.set_list(list);
  }

  /// The first rank chooses for all.
  Tuning first_tuning(const State& state) {
    const Peers all(device_, options_.decomposition.ranks);
    Tuning tuning;
    if (all.is_first()) {
      const bool tunes = options_.tune_pme && params_.nonbonded.coulomb == CoulombKind::ewald && !params_.free_energy;
      const State& sample = options_.mesh_sample ? *options_.mesh_sample : state;
      tuning.mesh =
          tunes ? choose_mesh(device_, system_, params_, sample, gains_from_shorter_cutoff(device_, system_, options_))
                : MeshChoice{input_mesh(params_)};
    }
    agree_on(tuning.mesh.settings, all);
    tuner_.emplace(device_, all.size(), system_, params_, tuning.mesh.settings.splitting, options_.list_interval,
                   all.is_alone() ? choose_tiles(device_, options_.pair_kernel) : std::nullopt, state);
    if (all.is_first()) tuning.list = tuner_->choose();
    all.agree(tuning.list);
    return tuning;
  }

  /// For the present box. No batch may be in flight, and a search must follow.
  void choose_list_again() {
    tuner_->measure_box(stepper_.domain().read_box());
    ListSettings list;
    if (peers().is_first()) list = tuner_->choose();
    peers().agree(list);
    if (describe_list(list) != describe_list(tuning_.list)) {
      ++list_changes_;
      last_list_change_ = step_;
    }
    set_list(list);
  }

  /// Returns whether it has dropped the batches in flight.
  bool review_list() {
    if (!is_due(step_, Schedule::anchor_period(tuning_.list))) return false;
    const ListTuner::Verdict verdict = tuner_->review(last_status_, tuning_.list);
    if (verdict == ListTuner::Verdict::keep) return false;
    stepper_.drop_batches(step_);
    schedule_.restart_at(step_);
    if (verdict == ListTuner::Verdict::measure_density) tuner_->measure_density(state());
    choose_list_again();
    return true;
  }

  /// Waits for the oldest batch and reports it. Returns false if it had to be undone, with all that followed it.
  bool land() {
    auto [flight, status] = stepper_.land();
    if (host_ != nullptr) halt_ = host_->take_halt();
    if (halt_) status = {trouble_list_full};  // The same cure: the steps before the halt are taken again.
    if (status.trouble != trouble_none) {
      recover(flight, status);
      return false;
    }
    // A reproducible run would find that at other steps, after a stop. A host force has seen the steps already.
    if (!anchor_ && host_ == nullptr && tuner_->note_overheating(status)) {
      go_back(flight.backup(), step_);
      stepper_.make_room(trouble_none);
      choose_list_again();
      return false;
    }
    last_status_ = status;
    if (const Turn& turn = status.notes.turn; turn.is_set != 0 && !warning_ && step_ + turn.step_offset >= reached_) {
      warning_ = describe_turn(system_, params_.constraints, turn, step_);
    }
    if (anchor_ && flight.batch().is_anchor) move_anchor(*anchor_, flight);
    for (const Batch::Report& report : flight.batch().reports) {
      if (report.place.step >= reached_) writer_.push(stepper_.frame(flight, report));
    }
    step_ = flight.batch().end();
    reached_ = std::max(reached_, step_);
    if (host_ != nullptr) host_->forget_before(anchor_ ? anchor_->step : step_);
    return true;
  }

  void move_anchor(Anchor& anchor, Flight& flight) const {
    std::swap(anchor.snapshot, flight.backup());
    anchor.step = step_;
    anchor.choices = choices();
  }

  /// Makes `step` the next one, with a search. The snapshot is from before it.
  void go_back(const Snapshot& snapshot, std::int64_t step) {
    stepper_.go_back(snapshot, step);
    step_ = step;
    schedule_.restart_at(step);
  }

  /// Undoes the flight's batch, and removes the cause of the trouble or throws.
  void recover(Flight& flight, const Status& status) {
    const int trouble = status.trouble;
    const std::int64_t step = step_ + status.step_offset;
    const bool changes_choices =
        trouble == trouble_box_too_small || trouble == trouble_list_outrun || trouble == trouble_exclusion_stretched;
    // Where a batch starts depends on stops and pauses. So a reproducible run adds no search there, and it changes its
    // choices at the very step that needs that.
    const bool needs_cut = anchor_ && changes_choices && flight.batch().kinds.size() > 1;
    if (needs_cut) cut_ = step;
    // The cause of a blow-up may be an atom that outran the list between two looks.
    const bool needs_closer_look = !changes_choices && !is_lack_of_room(trouble) && !schedule_.watches_closely(step);
    if (needs_closer_look) schedule_.watch_closely_until(flight.batch().end());

    const bool repeats = is_lack_of_room(trouble) || needs_cut || needs_closer_look;
    if (anchor_ && repeats && !flight.batch().is_anchor) {
      go_back(anchor_->snapshot, anchor_->step);
    } else {
      go_back(flight.backup(), step_);
    }
    stepper_.make_room(trouble);
    if (repeats || (changes_choices && change_choices(status))) return;
    writer_.flush();
    throw explain_trouble(system_, status, state());
  }

  /// Returns whether that may help.
  bool change_choices(const Status& status) {
    if (status.trouble == trouble_exclusion_stretched) {
      stepper_.forces().widen(stepper_.forces().long_molecules().type_of(status.atom));
      return true;
    }
    const double radius = tuning_.list.outer_radius;
    if (status.trouble == trouble_list_outrun) tuner_->note_outrun(status, tuning_.list);
    choose_list_again();
    return status.trouble == trouble_list_outrun || tuning_.list.outer_radius < radius;
  }

  Device& device_;
  const System& system_;
  const RunParams& params_;
  EngineOptions options_;
  std::optional<ListTuner> tuner_;
  Tuning tuning_;
  Stepper stepper_;
  HostForces* host_;
  Schedule schedule_;
  FrameWriter writer_;
  std::int64_t step_;     ///< The end of the last batch that has landed.
  std::int64_t reached_;  ///< The steps before it have been reported. It is past step_ while steps are repeated.
  std::int64_t cut_ = std::numeric_limits<std::int64_t>::min();  ///< This step is a batch of its own.
  std::optional<Anchor> anchor_;                                 ///< On a reproducible device.
  Status last_status_{};
  std::int64_t list_changes_ = 0, last_list_change_ = 0;
  bool has_seam_ = false;
  std::optional<std::string> warning_;
  std::optional<std::int64_t> halt_;  ///< Where a host force has stopped the latest batch.
};

Simulation::Simulation(Device& device, const System& system, const RunParams& params, const State& state,
                       const EngineOptions& options, const std::vector<Reporter*>& reporters,
                       const std::vector<HostForce*>& host_forces)
    : impl_(std::make_unique<Impl>(device, system, params, state, options, reporters, host_forces)) {}

Simulation::~Simulation() = default;

std::int64_t Simulation::step() const { return impl_->step(); }

void Simulation::run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
  give({Order::Call::run_until, end}, impl_->peers());
  impl_->run_until(end, pause);
}

void Simulation::report_last_step() {
  give({Order::Call::report_last_step}, impl_->peers());
  impl_->report_last_step();
}

State Simulation::state() const {
  give({Order::Call::state}, impl_->peers());
  return impl_->state();
}

bool Simulation::has_seam() const { return impl_->has_seam(); }

std::optional<std::string> Simulation::take_warning() { return impl_->take_warning(); }

void Simulation::replace_atoms(State state) {
  give({Order::Call::replace_atoms}, impl_->peers());
  impl_->replace_atoms(std::move(state));
}

std::vector<std::string> Simulation::describe() const { return impl_->describe(); }

std::vector<std::string> Simulation::describe_sharing() const {
  give({Order::Call::describe_sharing}, impl_->peers());
  return impl_->describe_sharing();
}

std::vector<KernelTime> Simulation::profile() { return impl_->profile(); }

}  // namespace octomd
