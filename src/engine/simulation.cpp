#include "engine/simulation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "base/text.h"
#include "engine/blow_up.h"
#include "engine/flight.h"
#include "engine/force_field.h"
#include "engine/frame_writer.h"

namespace octomd {

class Simulation::Impl {
 public:
  Impl(Device& device, const System& system, const RunParams& params, const State& state, const EngineOptions& options,
       const std::vector<Reporter*>& reporters)
      : device_(device),
        system_(system),
        params_(params),
        options_(options),
        tuning_(first_tuning(state)),
        domain_(device, system, params),
        forces_(domain_, system, params, state, tuning_, true),
        integrator_(make_integrator(domain_, system, params, forces_.slow_forces())),
        schedule_(params, *integrator_, reporters, state.step),
        output_{device.allocate<double>(std::size_t{Schedule::longest_batch} * domain_.ledger.size()),
                device.allocate<DeviceBox>(Schedule::longest_batch)},
        writer_(reporters),
        step_(state.step) {
    forces_.place_sites();
    forces_.pair_list().fit();
    integrator_->start(state);
    // While the host looks at one batch, the device has the next.
    for (int k = 0; k < 2; ++k) idle_.push_back(std::make_unique<Flight>(domain_, output_));
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    try {
      device_.finish();
    } catch (const Error&) {
      // The device is lost, and the error that said so is on its way.
    }
  }

  std::int64_t step() const { return step_; }

  void run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
    std::int64_t queued = step_;
    while (step_ < end) {
      while (!idle_.empty() && queued < end) {
        launch(schedule_.next_batch(queued, end, tuning_.list));
        queued = flying_.back()->batch().end();
      }
      if (!land()) queued = step_;
      if (pause && pause(step_)) {
        const std::int64_t interval = tuning_.list.search_interval;
        end = std::min(end, (queued + interval - 1) / interval * interval);
      }
    }
    writer_.flush();
  }

  void report_last_step() {
    do launch(schedule_.last_batch(step_, tuning_.list));
    while (!land());
    writer_.flush();
  }

  State state() const {
    forces_.place_sites();
    State state{step_, domain_.read_box(), domain_.read_positions(), domain_.read_velocities(), integrator_->coupling(),
                true};
    forces_.save(state);
    return state;
  }

  std::vector<std::string> describe() const { return describe_tuning(tuning_, params_); }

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
  Tuning first_tuning(const State& state) const {
    const bool tunes = options_.tune_pme && params_.nonbonded.coulomb == CoulombKind::ewald && !params_.free_energy;
    const MeshChoice mesh = tunes ? choose_mesh(device_, system_, params_, state) : MeshChoice{input_mesh(params_)};
    return {mesh, choose_list(device_.properties(), system_, params_, state, mesh.settings.splitting,
                              options_.list_interval)};
  }

  Plan plan_batch(const std::vector<StepKind>& kinds) const {
    Plan plan;
    int offset = 0;
    int row = 0;
    for (const StepKind& kind : kinds) {
      const Step step{kind, offset++};
      if (step.search) integrator_->add_tasks_before_search(plan);
      forces_.add_tasks(plan, step);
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

  void launch(Batch batch) {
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
    Status status = flight.land();
    for (const Batch::Report& report : flight.batch().reports) {
      if (status.trouble != trouble_none || !report.fields.energies) continue;
      const Record record = flight.record(report);
      if (std::all_of(record.begin(), record.end(), [](double sum) { return std::isfinite(sum); })) continue;
      status = {trouble_not_finite, static_cast<int>(report.place.step - step_), -1};
    }
    if (status.trouble != trouble_none) {
      recover(flight, status);
      return false;
    }
    for (const Batch::Report& report : flight.batch().reports) writer_.push(make_frame(flight, report));
    step_ = flight.batch().end();
    return true;
  }

  Frame make_frame(const Flight& flight, const Batch::Report& report) const {
    Frame frame = flight.frame(report);
    frame.time = params_.time_at(report.place.step);
    if (!report.fields.energies) return frame;
    const Record record = flight.record(report);
    frame.energies = forces_.potential_energies(record);
    integrator_->observe(record, frame.energies.back().value, frame.energies);
    for (Observable& extra : forces_.extra_energies(record)) frame.energies.push_back(std::move(extra));
    forces_.sample(record, frame);
    return frame;
  }

  /// Goes back to the start of the flight's batch, and removes the cause of the trouble or throws.
  void recover(Flight& flight, const Status& status) {
    forget_plans();
    flight.undo();
    for (; !flying_.empty(); flying_.pop_front()) idle_.push_back(std::move(flying_.front()));
    domain_.set_step(step_);
    forces_.clear();
    schedule_.restart_at(step_);
    forces_.pair_list().grow();
    if (status.trouble == trouble_list_full) return;

    State before = state();
    if (status.trouble == trouble_box_too_small) {
      const ListSettings list = choose_list(device_.properties(), system_, params_, before,
                                            tuning_.mesh.settings.splitting, options_.list_interval);
      if (list.outer_radius < tuning_.list.outer_radius) {
        tuning_.list = list;
        forces_.pair_list().set_settings(list);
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
  std::unique_ptr<Integrator> integrator_;
  Schedule schedule_;
  BatchOutput output_;
  std::map<std::vector<StepKind>, std::unique_ptr<Executable>> executables_;
  std::vector<std::unique_ptr<Flight>> idle_;
  std::deque<std::unique_ptr<Flight>> flying_;
  FrameWriter writer_;
  std::int64_t step_;  ///< The end of the last batch that has landed.
};

Simulation::Simulation(Device& device, const System& system, const RunParams& params, const State& state,
                       const EngineOptions& options, const std::vector<Reporter*>& reporters)
    : impl_(std::make_unique<Impl>(device, system, params, state, options, reporters)) {}

Simulation::~Simulation() = default;

std::int64_t Simulation::step() const { return impl_->step(); }

void Simulation::run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
  impl_->run_until(end, pause);
}

void Simulation::report_last_step() { impl_->report_last_step(); }

State Simulation::state() const { return impl_->state(); }

std::vector<std::string> Simulation::describe() const { return impl_->describe(); }

std::vector<KernelTime> Simulation::profile() { return impl_->profile(); }

}  // namespace octomd
