#include "engine/simulation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <exception>
#include <limits>
#include <map>
#include <utility>

#include "base/text.h"
#include "engine/anchor.h"
#include "engine/blow_up.h"
#include "engine/flight.h"
#include "engine/force_field.h"
#include "engine/frame_writer.h"
#include "engine/orders.h"
#include "engine/pair_watch.h"
#include "engine/sharing.h"
#include "forces/host/host_forces.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {

class Simulation::Impl {
 public:
  Impl(Device& device, const System& system, const RunParams& params, const State& state, const EngineOptions& options,
       const std::vector<Reporter*>& reporters, const std::vector<HostForce*>& host_forces)
      : device_(device),
        system_(system),
        params_(params),
        options_(options),
        tuning_(first_tuning(origin_of(state))),
        domain_(device, system, params, options.decomposition.ranks),
        forces_(domain_, system, params, state, tuning_, true, &origin_of(state)),
        host_(host_forces.empty() ? nullptr : std::make_unique<HostForces>(domain_, host_forces, state.step)),
        watch_(domain_, system, params),
        integrator_(make_integrator(domain_, system, params, forces_.slow_forces())),
        schedule_(params, *integrator_, reporters, state.step, !domain_.peers.is_alone()),
        output_{device.allocate<double>(std::size_t{Schedule::longest_batch} * domain_.ledger.size()),
                device.allocate<DeviceBox>(Schedule::longest_batch)},
        writer_(reporters),
        step_(state.step),
        reached_(state.step) {
    if (!domain_.peers.is_alone()) {
      sharing_ =
          std::make_unique<Sharing>(domain_, forces_, *integrator_, system, params, state, options.decomposition);
    }
    forces_.place_sites();
    forces_.pair_list().fit();
    integrator_->start(state);
    // While the host looks at one batch, the device has the next, unless the host has a part in the steps.
    for (int k = 0; k < (host_ || sharing_ ? 1 : 2); ++k) idle_.push_back(std::make_unique<Flight>(domain_, output_));
    if (!device.is_reproducible()) return;
    reproduction_.emplace(Anchor{Snapshot(domain_)}, ReplayCodec(system, params, tuning_.list));
    // A host force has not seen the steps that joining would repeat.
    if (state.is_restart) has_seam_ = host_ || !join(*reproduction_, state);
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    try {
      // After a failure the other ranks may be anywhere, and whoever started them ends them.
      if (std::uncaught_exceptions() == 0) give({Order::Call::end}, peers());
      device_.finish();
    } catch (const Error&) {
      // The device is lost, and the error that said so is on its way.
    }
  }

  std::int64_t step() const { return step_; }
  bool has_seam() const { return has_seam_; }
  const Peers& peers() const { return domain_.peers; }

  std::optional<std::string> take_warning() {
    std::optional<std::string> own = watch_.take_warning();
    if (!sharing_) return own;
    for (const std::string& warning : peers().ranks().all_gather(own.value_or(""))) {
      if (!warning.empty()) return warning;
    }
    return std::nullopt;
  }

  void run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
    std::int64_t queued = step_;
    while (step_ < end) {
      while (!idle_.empty() && queued < end) {
        launch(schedule_.next_batch(queued, queued < cut_ ? std::min(end, cut_) : end, tuning_.list));
        queued = flying_.back()->batch().end();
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
    if (host_) host_->rethrow_failure();
  }

  void report_last_step() {
    const std::int64_t last = step_;
    do {
      run_until(last, {});
      launch(schedule_.last_batch(last, tuning_.list));
    } while (!land());
    writer_.flush();
  }

  State state() const {
    if (!reproduction_) return read_state();
    // Placing the sites once more may change their last bits.
    Snapshot& now = idle_.back()->backup();
    now.take();
    State state = read_state();
    now.restore();
    const auto& [anchor, codec] = *reproduction_;
    const bool is_anchor = schedule_.restarts_at(step_);
    const std::int64_t from = is_anchor ? step_ : anchor.step;
    state.replay = codec.encode(is_anchor ? now : anchor.snapshot, from, from == schedule_.first_step(), tuning_.list);
    return state;
  }

  void replace_atoms(State state) {
    if (sharing_) agree_on(state, peers().ranks());
    state.step = step_;
    state.is_restart = true;
    domain_.set_box(state.box);
    domain_.set_velocities(state.velocities);
    if (sharing_) {
      sharing_->decomposition().load(state);
      deal_atoms();
    } else {
      domain_.set_positions(state.positions);
    }
    forces_.follow_atoms(state);
    integrator_->start(state);
    schedule_.restart_at(step_);
  }

  std::vector<std::string> describe() const {
    std::vector<std::string> lines = describe_tuning(tuning_, params_);
    if (!sharing_) return lines;
    const DomainCounts& counts = sharing_->decomposition().counts();
    lines.push_back(text("Domain decomposition grid {} x {} x {}", counts[0], counts[1], counts[2]));
    return lines;
  }

  std::vector<std::string> describe_sharing() const {
    return sharing_ ? sharing_->decomposition().describe_work() : std::vector<std::string>{};
  }

  std::vector<KernelTime> profile() {
    Schedule schedule(params_, *integrator_, {}, step_ - 1);
    const std::int64_t interval = tuning_.list.search_interval;
    const std::int64_t first = (step_ + interval - 1) / interval * interval;
    const Batch batch = schedule.next_batch(first, first + Schedule::longest_batch, tuning_.list);
    const Plan plan = plan_batch(batch.kinds);
    const std::vector<double> seconds = device_.profile(plan);
    device_.write(domain_.status, {Status{}});

    std::vector<KernelTime> times;
    std::map<const Kernel*, std::size_t> row_of_kernel;
    for (std::size_t k = 0; k < seconds.size(); ++k) {
      const Kernel* kernel = plan.tasks()[k].kernel;
      const auto [row, is_new] = row_of_kernel.try_emplace(kernel, times.size());
      if (is_new) times.push_back({kernel->spec().name});
      times[row->second].launches_per_step += 1;
      times[row->second].seconds_per_launch += seconds[k];
    }
    for (KernelTime& time : times) {
      time.seconds_per_launch /= time.launches_per_step;
      time.launches_per_step /= static_cast<double>(batch.kinds.size());
    }
    return times;
  }

 private:
  struct Reproduction {
    Anchor anchor;
    ReplayCodec codec;
  };

  const State& origin_of(const State& state) const {
    return device_.is_reproducible() && options_.origin ? *options_.origin : state;
  }

  State read_state() const {
    forces_.place_sites();
    State state{step_, domain_.read_box(), domain_.read_positions(), domain_.read_velocities(), integrator_->coupling(),
                true};
    forces_.save(state);
    if (sharing_) sharing_->collect(state);
    return state;
  }

  /// Repeats the steps that led to the state, from its record. If they lead elsewhere, it starts from the state itself.
  bool join(Reproduction& reproduction, const State& target) {
    Snapshot ordinary(domain_);
    ordinary.take();
    const ListSettings first_list = tuning_.list;
    if (const auto list = reproduction.codec.decode(target, reproduction.anchor, domain_)) {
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
    forces_.pair_list().set_settings(list);
  }

  /// The first rank chooses for all.
  Tuning first_tuning(const State& state) const {
    const Peers all(device_, options_.decomposition.ranks);
    Tuning tuning;
    if (all.is_first()) {
      const bool tunes = options_.tune_pme && params_.nonbonded.coulomb == CoulombKind::ewald && !params_.free_energy;
      const State& sample = options_.mesh_sample ? *options_.mesh_sample : state;
      tuning.mesh = tunes ? choose_mesh(device_, system_, params_, sample) : MeshChoice{input_mesh(params_)};
      tuning.list = list_for(state, all, tuning.mesh.settings.splitting,
                             all.is_alone() ? choose_tiles(device_, options_.pair_kernel) : std::nullopt);
    }
    agree_on(tuning, all);
    return tuning;
  }

  ListSettings list_for(const State& state, const Peers& all, const Splitting& splitting,
                        std::optional<TileShape> tiles) const {
    DeviceProperties together = device_.properties();
    together.compute_units *= all.size();
    return choose_list(together, system_, params_, state, splitting, options_.list_interval, tiles);
  }

  Plan plan_batch(const std::vector<StepKind>& kinds) const {
    Plan plan;
    int offset = 0;
    int row = 0;
    for (const StepKind& kind : kinds) {
      const Step step{kind, offset++};
      if (step.search) integrator_->add_tasks_before_search(plan);
      forces_.add_tasks(plan, step, host_.get());
      watch_.add_tasks(plan, step);
      if (step.energy || step.frame) domain_.copy_box(plan, output_.boxes, row);
      if (step.frame) {
        domain_.copy_positions_to_frame(plan);
        domain_.copy_forces_to_frame(plan);
        if (forces_.slow_forces().size() > 0) domain_.add_forces_to_frame(plan, forces_.slow_forces());
      }
      integrator_->add_tasks(plan, step);
      if (step.frame) forces_.add_site_velocities_to_frame(plan);
      if (step.virial) domain_.ledger.close(plan, output_.records, row);
      if (BatchOutput::has_row(step)) ++row;
    }
    domain_.advance_clock(plan, offset);
    return plan;
  }

  /// Only the first rank knows what the reporters need.
  void prepare_ranks(Batch& batch) {
    peers().agree(batch.kinds);
    peers().agree(batch.reports);
    if (batch.kinds.front().search) deal_atoms();
    sharing_->decomposition().start_steps();
  }

  void deal_atoms() {
    forget_plans();
    const int slots = domain_.slot_count();
    sharing_->deal_atoms();
    // A flight backs up the buffers that it was made for.
    if (domain_.slot_count() != slots) idle_.back() = std::make_unique<Flight>(domain_, output_);
  }

  void launch(Batch batch) {
    if (sharing_) prepare_ranks(batch);
    // Output intervals that share no factor make each batch one of a kind.
    constexpr std::size_t most_executables = 24;
    if (executables_.size() >= most_executables && !executables_.contains(batch.kinds)) forget_plans();
    std::unique_ptr<Executable>& executable = executables_[batch.kinds];
    if (!executable) executable = device_.prepare(plan_batch(batch.kinds));
    idle_.back()->launch(std::move(batch), *executable);
    flying_.push_back(std::move(idle_.back()));
    idle_.pop_back();
  }

  void forget_plans() {
    device_.finish();
    executables_.clear();
  }

  /// Waits for the oldest batch and reports it. Returns false if it had to be undone, with all that followed it.
  bool land() {
    idle_.push_back(std::move(flying_.front()));
    flying_.pop_front();
    Flight& flight = *idle_.back();
    if (sharing_) {
      device_.finish();
      sharing_->decomposition().end_steps(std::ssize(flight.batch().kinds));
    }
    Status status = flight.land();
    for (const Batch::Report& report : flight.batch().reports) {
      if (status.trouble != trouble_none || !report.fields.energies) continue;
      const Record record = flight.record(report);
      if (std::all_of(record.begin(), record.end(), [](double sum) { return std::isfinite(sum); })) continue;
      status = {trouble_not_finite, static_cast<int>(report.place.step - step_), -1};
    }
    if (host_) halt_ = host_->take_halt();
    if (halt_) status = {trouble_list_full};  // The same cure: the steps before the halt are taken again.
    if (status.trouble != trouble_none) {
      recover(flight, status);
      return false;
    }
    if (reproduction_ && flight.batch().is_anchor) move_anchor(reproduction_->anchor, flight);
    for (const Batch::Report& report : flight.batch().reports) {
      if (report.place.step >= reached_) writer_.push(make_frame(flight, report));
    }
    step_ = flight.batch().end();
    reached_ = std::max(reached_, step_);
    if (host_) host_->forget_before(reproduction_ ? reproduction_->anchor.step : step_);
    return true;
  }

  void move_anchor(Anchor& anchor, Flight& flight) const {
    std::swap(anchor.snapshot, flight.backup());
    anchor.step = step_;
  }

  Frame make_frame(const Flight& flight, const Batch::Report& report) const {
    Frame frame = flight.frame(report);
    if (sharing_) sharing_->collect(frame);
    frame.time = params_.time_at(report.place.step);
    if (!report.fields.energies) return frame;
    const Record record = flight.record(report);
    frame.energies = forces_.potential_energies(record);
    integrator_->observe(record, frame.energies.back().value, frame.energies);
    for (Observable& extra : forces_.extra_energies(record)) frame.energies.push_back(std::move(extra));
    forces_.sample(record, frame);
    return frame;
  }

  /// Makes `step` the next one, with a search. The snapshot is from before it.
  void go_back(const Snapshot& snapshot, std::int64_t step) {
    forget_plans();
    snapshot.restore();
    for (; !flying_.empty(); flying_.pop_front()) idle_.push_back(std::move(flying_.front()));
    step_ = step;
    domain_.set_step(step);
    forces_.clear();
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
    forces_.pair_list().grow();
    if (sharing_) sharing_->note_trouble(status.trouble);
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
  Domain domain_;
  ForceField forces_;
  std::unique_ptr<HostForces> host_;
  PairWatch watch_;
  std::unique_ptr<Integrator> integrator_;
  std::unique_ptr<Sharing> sharing_;  ///< Null for a rank that is alone.
  Schedule schedule_;
  BatchOutput output_;
  std::map<std::vector<StepKind>, std::unique_ptr<Executable>> executables_;
  std::vector<std::unique_ptr<Flight>> idle_;
  std::deque<std::unique_ptr<Flight>> flying_;
  FrameWriter writer_;
  std::int64_t step_;     ///< The end of the last batch that has landed.
  std::int64_t reached_;  ///< The steps before it have been reported. It is past step_ while steps are repeated.
  std::int64_t cut_ = std::numeric_limits<std::int64_t>::min();  ///< A batch must start here.
  std::optional<Reproduction> reproduction_;                     ///< On a reproducible device.
  bool has_seam_ = false;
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

std::optional<std::string> Simulation::take_warning() {
  give({Order::Call::take_warning}, impl_->peers());
  return impl_->take_warning();
}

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
