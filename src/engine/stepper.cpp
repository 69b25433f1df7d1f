#include "engine/stepper.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "model/check.h"
#include "pairs/core_radii.h"

namespace octomd {

Stepper::Stepper(Device& device, const System& system, const RunParams& params, const State& state, const State& origin,
                 const Tuning& tuning, const DecompositionSettings& decomposition,
                 const std::vector<HostForce*>& host_forces)
    : params_(&params),
      domain_(device, system, params, decomposition.ranks),
      forces_(domain_, system, params, state, tuning, true, &origin),
      host_(host_forces.empty() ? nullptr : std::make_unique<HostForces>(domain_, host_forces, state.step)),
      watch_(domain_, forces_.pair_list(), core_radii(system, forces_.kinds(), pair_cutoff(params.nonbonded))),
      integrator_(make_integrator(domain_, system, params, forces_.slow_forces())),
      output_{device.allocate<double>(std::size_t{Schedule::longest_batch} * domain_.ledger.size()),
              device.allocate<DeviceBox>(Schedule::longest_batch)} {
  if (!peers().is_alone()) {
    sharing_ = std::make_unique<Sharing>(domain_, forces_, *integrator_, system, params, state, decomposition);
  }
  forces_.place_sites();
  forces_.pair_list().fit();
  integrator_->start(state);
  // While the host looks at one batch, the device has the next, unless the host has a part in the steps.
  for (int k = 0; k < (host_ || sharing_ ? 1 : 2); ++k) idle_.push_back(std::make_unique<Flight>(domain_, output_));
}

Stepper::~Stepper() {
  try {
    domain_.device().finish();
  } catch (const Error&) {
    // The device is lost, and the error that said so is on its way.
  }
}

Plan Stepper::plan_batch(const std::vector<StepKind>& kinds) {
  Plan plan;
  int offset = 0;
  int row = 0;
  for (const StepKind& kind : kinds) {
    const Step step{kind, offset, offset + 1 == std::ssize(kinds)};
    ++offset;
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
  domain_.end_batch(plan, offset);
  return plan;
}

void Stepper::forget_plans() {
  domain_.device().finish();
  executables_.clear();
}

void Stepper::deal_atoms() {
  forget_plans();
  const int slots = domain_.slot_count();
  sharing_->deal_atoms();
  // A flight backs up the buffers that it was made for.
  if (domain_.slot_count() != slots) idle_.back() = std::make_unique<Flight>(domain_, output_);
}

std::int64_t Stepper::launch(Batch batch) {
  if (sharing_) {
    peers().agree(batch.kinds);
    peers().agree(batch.reports);
    if (batch.kinds.front().search) deal_atoms();
    sharing_->decomposition().start_steps();
  }
  // Output intervals that share no factor make each batch one of a kind.
  constexpr std::size_t most_executables = 24;
  if (executables_.size() >= most_executables && !executables_.contains(batch.kinds)) forget_plans();
  std::unique_ptr<Executable>& executable = executables_[batch.kinds];
  if (!executable) executable = domain_.device().prepare(plan_batch(batch.kinds));
  idle_.back()->launch(std::move(batch), *executable);
  flying_.push_back(std::move(idle_.back()));
  idle_.pop_back();
  return flying_.back()->batch().end();
}

Stepper::Landing Stepper::land() {
  idle_.push_back(std::move(flying_.front()));
  flying_.pop_front();
  Flight& flight = *idle_.back();
  const Batch& batch = flight.batch();
  if (sharing_) {
    domain_.device().finish();
    sharing_->decomposition().end_steps(std::ssize(batch.kinds));
  }
  Status status = flight.land();
  for (const Batch::Report& report : batch.reports) {
    if (status.trouble != trouble_none || !report.fields.energies) continue;
    if (std::ranges::all_of(flight.record(report), [](double sum) { return std::isfinite(sum); })) continue;
    status = {trouble_not_finite, static_cast<int>(report.place.step - batch.first_step), -1};
  }
  return {flight, status};
}

Frame Stepper::frame(const Flight& flight, const Batch::Report& report) const {
  Frame frame = flight.frame(report);
  if (sharing_) sharing_->collect(frame);
  frame.time = params_->time_at(report.place.step);
  if (!report.fields.energies) return frame;
  const Record record = flight.record(report);
  frame.energies = forces_.potential_energies(record);
  integrator_->observe(record, frame.energies.back().value, frame.energies);
  for (Observable& extra : forces_.extra_energies(record)) frame.energies.push_back(std::move(extra));
  forces_.sample(record, frame);
  return frame;
}

void Stepper::go_back(const Snapshot& snapshot, std::int64_t step) {
  forget_plans();
  snapshot.restore();
  for (; !flying_.empty(); flying_.pop_front()) idle_.push_back(std::move(flying_.front()));
  domain_.set_step(step);
  forces_.clear();
}

void Stepper::drop_batches(std::int64_t step) {
  if (flying_.empty()) {
    forget_plans();
  } else {
    go_back(flying_.front()->backup(), step);
  }
}

void Stepper::make_room(int trouble) {
  forces_.pair_list().grow();
  if (sharing_) sharing_->note_trouble(trouble);
}

State Stepper::read_state(std::int64_t step) const {
  forces_.place_sites();
  State state{step, domain_.read_box(), domain_.read_positions(), domain_.read_velocities(), integrator_->coupling(),
              true};
  forces_.save(state);
  if (sharing_) sharing_->collect(state);
  return state;
}

void Stepper::replace_atoms(const State& state) {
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
}

std::vector<KernelTime> Stepper::profile(const Batch& batch) {
  const Plan plan = plan_batch(batch.kinds);
  const std::vector<double> seconds = domain_.device().profile(plan);
  domain_.device().write(domain_.status, {Status{}});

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

}  // namespace octomd
