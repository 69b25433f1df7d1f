#include "engine/simulation.h"

#include <algorithm>
#include <exception>
#include <limits>
#include <utility>

#include "base/text.h"
#include "engine/anchor.h"
#include "engine/blow_up.h"
#include "engine/frame_writer.h"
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
    if (!device.is_reproducible()) return;
    reproduction_.emplace(Anchor{Snapshot(stepper_.domain())}, ReplayCodec(system, params, tuning_.list));
    // A host force has not seen the steps that joining would repeat.
    if (state.is_restart) has_seam_ = host_ != nullptr || !join(*reproduction_, state);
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
        queued = stepper_.launch(schedule_.next_batch(queued, queued < cut_ ? std::min(end, cut_) : end, tuning_.list));
      }
      if (!land()) queued = step_;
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
    if (!reproduction_) return stepper_.read_state(step_);
    // Placing the sites once more may change their last bits.
    Snapshot& now = stepper_.spare_snapshot();
    now.take();
    State state = stepper_.read_state(step_);
    now.restore();
    const auto& [anchor, codec] = *reproduction_;
    const bool is_anchor = schedule_.restarts_at(step_);
    const std::int64_t from = is_anchor ? step_ : anchor.step;
    state.replay = codec.encode(is_anchor ? now : anchor.snapshot, from, from == schedule_.first_step(), tuning_.list);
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
    return peers().is_alone() ? std::vector<std::string>{} : stepper_.decomposition()->describe_work();
  }

  std::vector<KernelTime> profile() {
    Schedule schedule(params_, stepper_.integrator(), {}, step_ - 1);
    const std::int64_t interval = tuning_.list.search_interval;
    const std::int64_t first = (step_ + interval - 1) / interval * interval;
    return stepper_.profile(schedule.next_batch(first, first + Schedule::longest_batch, tuning_.list));
  }

 private:
  struct Reproduction {
    Anchor anchor;
    ReplayCodec codec;
  };

  const State& origin_of(const State& state) const {
    return device_.is_reproducible() && options_.origin ? *options_.origin : state;
  }

  /// Repeats the steps that led to the state, from its record. If they lead elsewhere, it starts from the state itself.
  bool join(Reproduction& reproduction, const State& target) {
    Snapshot ordinary(stepper_.domain());
    ordinary.take();
    const ListSettings first_list = tuning_.list;
    if (const auto list = reproduction.codec.decode(target, reproduction.anchor, stepper_.domain())) {
      const std::int64_t step = reproduction.anchor.step;
      set_list(*list);
      schedule_.set_first_step(target.replay->is_first_step ? std::optional(step) : std::nullopt);
      go_back(reproduction.anchor.snapshot, step);
      if (leads_to(target)) return true;
    }
    set_list(first_list);
    schedule_.set_first_step(target.step);
    go_back(ordinary, target.step);
    return false;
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
  Tuning first_tuning(const State& state) const {
    const Peers all(device_, options_.decomposition.ranks);
    Tuning tuning;
    if (all.is_first()) {
      const bool tunes = options_.tune_pme && params_.nonbonded.coulomb == CoulombKind::ewald && !params_.free_energy;
      const State& sample = options_.mesh_sample ? *options_.mesh_sample : state;
      tuning.mesh =
          tunes ? choose_mesh(device_, system_, params_, sample, gains_from_shorter_cutoff(device_, system_, options_))
                : MeshChoice{input_mesh(params_)};
      tuning.list = list_for(state, all, tuning.mesh.settings.splitting,
                             all.is_alone() ? choose_tiles(device_, options_.pair_kernel) : std::nullopt);
    }
    agree_on(tuning, all);
    return tuning;
  }

  ListSettings list_for(const State& state, const Peers& all, const Splitting& splitting,
                        std::optional<TileShape> tiles) const {
    return choose_list(device_, all.size(), system_, params_, state, splitting, options_.list_interval, tiles);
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
    if (const Turn& turn = status.notes.turn; turn.is_set != 0 && !warning_ && step_ + turn.step_offset >= reached_) {
      warning_ = describe_turn(system_, params_.constraints, turn, step_);
    }
    if (reproduction_ && flight.batch().is_anchor) move_anchor(reproduction_->anchor, flight);
    for (const Batch::Report& report : flight.batch().reports) {
      if (report.place.step >= reached_) writer_.push(stepper_.frame(flight, report));
    }
    step_ = flight.batch().end();
    reached_ = std::max(reached_, step_);
    if (host_ != nullptr) host_->forget_before(reproduction_ ? reproduction_->anchor.step : step_);
    return true;
  }

  void move_anchor(Anchor& anchor, Flight& flight) const {
    std::swap(anchor.snapshot, flight.backup());
    anchor.step = step_;
  }

  /// Makes `step` the next one, with a search. The snapshot is from before it.
  void go_back(const Snapshot& snapshot, std::int64_t step) {
    stepper_.go_back(snapshot, step);
    step_ = step;
    schedule_.restart_at(step);
  }

  /// Undoes the flight's batch, and removes the cause of the trouble or throws.
  void recover(Flight& flight, const Status& status) {
    // Where a batch starts depends on stops and pauses. So a reproducible run adds no search there, and it chooses a
    // shorter list at the very step that needs one.
    const bool needs_cut = reproduction_ && status.trouble == trouble_box_too_small && status.step_offset > 0;
    const bool repeats = is_lack_of_room(status.trouble) || needs_cut;
    if (needs_cut) cut_ = step_ + status.step_offset;
    if (reproduction_ && repeats && !flight.batch().is_anchor) {
      go_back(reproduction_->anchor.snapshot, reproduction_->anchor.step);
    } else {
      go_back(flight.backup(), step_);
    }
    stepper_.make_room(status.trouble);
    if (repeats) return;

    State before = state();
    if (status.trouble == trouble_box_too_small) {
      ListSettings list;
      if (peers().is_first()) list = list_for(before, peers(), tuning_.mesh.settings.splitting, tuning_.list.tiles);
      peers().agree(list);
      if (list.outer_radius < tuning_.list.outer_radius) {
        set_list(list);
        return;
      }
    }
    writer_.flush();
    throw explain_trouble(system_, status, std::move(before));
  }

  Device& device_;
  const System& system_;
  const RunParams& params_;
  EngineOptions options_;
  Tuning tuning_;
  Stepper stepper_;
  HostForces* host_;
  Schedule schedule_;
  FrameWriter writer_;
  std::int64_t step_;     ///< The end of the last batch that has landed.
  std::int64_t reached_;  ///< The steps before it have been reported. It is past step_ while steps are repeated.
  std::int64_t cut_ = std::numeric_limits<std::int64_t>::min();  ///< A batch must start here.
  std::optional<Reproduction> reproduction_;                     ///< On a reproducible device.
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
