#include "engine/stepper.h"

#include <algorithm>
#include <cmath>
#include <map>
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
      forces_(domain_, system, params, state, tuning, host_forces, true, &origin),
      watch_(domain_, forces_.pair_list(), core_radii(system, forces_.kinds(), pair_cutoff(params.nonbonded))),
      transfer_(domain_, [this](Plan& plan) { forces_.place_sites(plan); }),
      integrator_(make_integrator(domain_, system, params, forces_.slow_forces())),
      output_{device.allocate<double>(std::size_t{Schedule::longest_batch} * domain_.ledger.size()),
              device.allocate<DeviceBox>(Schedule::longest_batch)},
      plans_(device) {
  if (params.barostat.kind == BarostatKind::monte_carlo) {
    if (!host_forces.empty())
      throw Error(ErrorKind::unsupported, "pcoupl = Monte-Carlo cannot weigh a force on the host");
    barostat_.emplace(domain_, system, params);
  }
  if (!peers().is_alone()) {
    sharing_ = std::make_unique<Sharing>(domain_, forces_, *integrator_, system, params, state, decomposition);
  }
  forces_.place_sites();
  forces_.pair_list().fit();
  integrator_->start(state);
  // While the host looks at one batch, the device has the next, unless the host has a part in the steps.
  for (int k = 0; k < (!host_forces.empty() || sharing_ ? 1 : 2); ++k)
    idle_.push_back(std::make_unique<PendingBatch>(domain_, output_));
}

Stepper::~Stepper() {
  try {
    domain_.device().finish();
  } catch (const Error&) {
    // The device is lost, and the error that said so is on its way.
  }
}

Plan Stepper::plan_piece(const Piece& piece) {
  const std::vector<StepKind>& kinds = piece.kinds;
  Plan plan;
  int offset = 0;
  int row = 0;
  for (const StepKind& kind : kinds) {
    const bool reads_forces = kind.frame || kind.virial || kind.is_trial || params_->traits().has_half_kicks;
    const Step step{kind, offset, piece.ends_batch && offset + 1 == std::ssize(kinds),
                    reads_forces ? nullptr : forces_.potential()};
    ++offset;
    if (step.search) integrator_->add_tasks_before_search(plan);
    forces_.add_tasks(plan, step);
    watch_.add_tasks(plan, step);
    if (step.tries_volume && barostat_) {
      Step again = step;
      again.search = true;
      barostat_->add_tasks(plan, step, [&] { forces_.add_tasks(plan, again); });
    }
    if (step.energy || step.frame) domain_.copy_box(plan, output_.boxes, row);
    if (step.frame) {
      domain_.copy_positions_to_frame(plan);
      domain_.copy_forces_to_frame(plan);
      if (forces_.slow_forces().size() > 0) domain_.add_forces_to_frame(plan, forces_.slow_forces());
    }
    integrator_->add_tasks(plan, step);
    forces_.add_last_tasks(plan, step);
    if (step.frame) forces_.add_site_velocities_to_frame(plan);
    if (step.virial) domain_.close_ledger(plan, output_.records, row);
    if (BatchOutput::has_row(step)) ++row;
  }
  if (piece.ends_batch) {
    domain_.end_batch(plan, kinds.front().is_trial ? 0 : offset);
  } else {
    domain_.end_piece(plan, offset, row);
  }
  return plan;
}

Executable& Stepper::executable_of(const Piece& piece) {
  return plans_.get(piece, [&] { return plan_piece(piece); });
}

bool Stepper::is_prepared(const std::vector<Piece>& pieces) const {
  return std::ranges::all_of(pieces, [&](const Piece& piece) { return plans_.has(piece); });
}

void Stepper::prepare(const std::vector<Piece>& pieces) {
  for (const Piece& piece : pieces) executable_of(piece).expect_replays();
}

void Stepper::repartition() {
  plans_.clear();
  transfer_.forget_plans();
  const int slots = domain_.slot_count();
  sharing_->repartition();
  // A batch backs up the buffers that it was made for.
  if (domain_.slot_count() != slots) idle_.back() = std::make_unique<PendingBatch>(domain_, output_);
}

std::int64_t Stepper::launch(Batch batch, bool in_pieces) {
  if (sharing_) {
    peers().agree(batch.kinds);
    peers().agree(batch.reports);
    if (batch.kinds.front().search) repartition();
    sharing_->decomposition().start_steps();
  }
  const std::vector<Piece> pieces = in_pieces ? pieces_of(batch) : std::vector<Piece>{{batch.kinds}};
  std::vector<Executable*> plans;
  plans.reserve(pieces.size());
  for (const Piece& piece : pieces) plans.push_back(&executable_of(piece));
  const auto last_offset = static_cast<int>(batch.kinds.size() - pieces.back().kinds.size());
  idle_.back()->launch(std::move(batch), plans, last_offset);
  pending_.push_back(std::move(idle_.back()));
  idle_.pop_back();
  return pending_.back()->batch().end();
}

Stepper::Outcome Stepper::wait() {
  idle_.push_back(std::move(pending_.front()));
  pending_.pop_front();
  PendingBatch& pending = *idle_.back();
  const Batch& batch = pending.batch();
  if (sharing_) {
    domain_.device().finish();
    sharing_->decomposition().end_steps(std::ssize(batch.kinds));
  }
  Status status = pending.wait(pending_.empty());
  for (const Batch::Report& report : batch.reports) {
    if (status.trouble != trouble_none || !report.fields.energies) continue;
    if (std::ranges::all_of(pending.record(report), [](double sum) { return std::isfinite(sum); })) continue;
    status = {trouble_not_finite, static_cast<int>(report.place.step - batch.first_step), -1};
  }
  return {pending, status};
}

Frame Stepper::frame(const PendingBatch& pending, const Batch::Report& report) const {
  Frame frame = pending.frame(report);
  if (sharing_) sharing_->collect(frame);
  frame.time = params_->time_at(report.place.step);
  if (!report.fields.energies) return frame;
  const Record record = pending.record(report);
  frame.energies = forces_.potential_energies(record);
  integrator_->observe(record, frame.energies.back().value, frame.energies);
  for (Observable& extra : forces_.extra_energies(record)) frame.energies.push_back(std::move(extra));
  domain_.registry.sample(record, frame);
  return frame;
}

void Stepper::roll_back(const Snapshot& snapshot, std::int64_t step) {
  snapshot.restore();
  domain_.set_step(step);
  for (; !pending_.empty(); pending_.pop_front()) idle_.push_back(std::move(pending_.front()));
  forces_.clear();
}

void Stepper::drop_batches(std::int64_t step) {
  if (pending_.empty()) return;
  roll_back(pending_.front()->backup(), step);
  domain_.device().write(domain_.status, {Status{}});
}

void Stepper::make_room(int trouble) {
  // The plans hold the old lists, and the device may have no room for both.
  if (is_lack_of_room(trouble)) plans_.clear();
  if (forces_.pair_list().grow()) plans_.clear();
  if (sharing_) sharing_->note_trouble(trouble);
}

void Stepper::set_list(const ListSettings& list) {
  plans_.clear();
  forces_.pair_list().set_settings(list);
}

void Stepper::widen(int molecule_type) {
  plans_.clear();
  forces_.widen(molecule_type);
}

void Stepper::set_state(const State& state) {
  domain_.set_box(state.box);
  if (sharing_) {
    domain_.set_velocities(state.velocities);
    sharing_->decomposition().load(state);
    repartition();
  } else {
    transfer_.write(state);
  }
  forces_.start(state);
  integrator_->start(state);
}

State Stepper::read_state(std::int64_t step) {
  State state{.step = step, .is_restart = true};
  transfer_.read(state);
  state.coupling = integrator_->coupling();
  domain_.registry.save(state);
  if (sharing_) sharing_->collect(state);
  return state;
}

void Stepper::follow_parameters() {
  domain_.set_parameters(*params_);
  if (forces_.follow_parameters(*params_)) plans_.clear();
  integrator_->follow_parameters();
}

std::vector<KernelTime> Stepper::profile(const Batch& batch) {
  const Plan plan = plan_piece({batch.kinds});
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
