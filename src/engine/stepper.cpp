#include "engine/stepper.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "model/check.h"
#include "pairs/core_radii.h"

namespace octomd {

Stepper::Stepper(Device& device, const System& system, const RunParams& params, const State& state, const State& origin,
                 const Tuning& tuning, const Decomposition& decomposition, const std::vector<HostForce*>& host_forces)
    : params_(&params),
      check_(device, decomposition, system, params, state, tuning),
      domain_(device, system, params, decomposition),
      forces_(domain_, system, params, state, tuning, host_forces, true, &origin),
      watch_(domain_, forces_.pair_list(), core_radii(system, forces_.kinds(), pair_cutoff(params.nonbonded))),
      transfer_(domain_, [this](Plan& plan) { forces_.place_sites(plan); }),
      integrator_(make_integrator(domain_, system, params, forces_.slow_forces())),
      output_{device.allocate<double>(std::size_t{Schedule::longest_batch} * domain_.ledger.size()),
              device.allocate<DeviceBox>(Schedule::longest_batch)},
      plans_(domain_.peers) {
  if (params.barostat.kind == BarostatKind::monte_carlo) {
    if (forces_.host_forces() != nullptr)
      throw Error(ErrorKind::unsupported, "pcoupl = Monte-Carlo cannot weigh a force on the host");
    barostat_.emplace(domain_, system, params);
  }
  forces_.place_sites();
  forces_.pair_list().fit();
  check_.compare(domain_, forces_);
  integrator_->start(state);
  // While the host looks at one batch, the device has the next, unless the host has a part in the steps.
  const bool keeps_host_busy = device.is_cpu() || peers().waits_on_host() || forces_.host_forces() != nullptr;
  for (int k = 0; k < (keeps_host_busy ? 1 : 2); ++k) idle_.push_back(std::make_unique<PendingBatch>(domain_, output_));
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

std::int64_t Stepper::launch(Batch batch, bool in_pieces) {
  peers().agree(batch.kinds);
  peers().agree(batch.reports);
  peers().agree(batch.is_replay_point);
  steps_launched_ += std::ssize(batch.kinds);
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
}

void Stepper::lay_out() {
  plans_.clear();
  if (!forces_.lay_out()) return;
  transfer_.forget_plans();
  integrator_->forget_plans();
}

void Stepper::set_list(const ListSettings& list) {
  forces_.pair_list().set_settings(list);
  lay_out();
}

void Stepper::widen(int molecule_type) {
  plans_.clear();
  forces_.widen(molecule_type);
  lay_out();
}

void Stepper::set_state(const State& state) {
  domain_.set_box(state.box);
  transfer_.write(state);
  forces_.start(state);
  integrator_->start(state);
}

State Stepper::read_state(std::int64_t step) {
  State state{.step = step, .is_restart = true};
  transfer_.read(state);
  state.coupling = integrator_->coupling();
  domain_.registry.save(state);
  return state;
}

void Stepper::follow_parameters() {
  domain_.set_parameters(*params_);
  if (forces_.follow_parameters(*params_)) plans_.clear();
  integrator_->follow_parameters();
}

std::vector<std::string> Stepper::describe_domains() const {
  std::vector<std::string> lines = domain_.describe();
  std::ranges::copy(check_.lines(), std::back_inserter(lines));
  return lines;
}

std::vector<KernelTime> Stepper::profile(const Batch& batch) {
  constexpr std::size_t first_steps = 12;
  std::vector<StepKind> sample;
  for (const StepKind& kind : batch.kinds) {
    if (sample.size() < first_steps || std::ranges::find(sample, kind) == sample.end()) sample.push_back(kind);
  }
  return time_kernels(domain_.peers, plan_piece({sample}), plan_piece({batch.kinds}), std::ssize(batch.kinds));
}

}  // namespace octomd
