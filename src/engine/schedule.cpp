#include "engine/schedule.h"

#include "device/sharers.h"

namespace octomd {
namespace {

/// Starting a batch costs about as much as a short step. The length is a round number, so that batches repeat.
int usual_batch_length(const Domain& domain) {
  return schedules_for_latency(domain.device(), domain.atom_count(), domain.peers.size()) ? Schedule::longest_batch
                                                                                          : 100;
}

}  // namespace

Schedule::Schedule(const RunParams& params, const Integrator& integrator, const Domain& domain,
                   std::vector<Reporter*> reporters, std::int64_t first_step)
    : params_(&params),
      integrator_(&integrator),
      registry_(&domain.registry),
      usual_length_(usual_batch_length(domain)),
      reporters_(std::move(reporters)),
      first_step_(first_step),
      last_search_(first_step) {}

FrameFields Schedule::needs(StepPlace place) const {
  FrameFields fields;
  for (const Reporter* reporter : reporters_) fields = fields | reporter->needs(place);
  return fields;
}

void Schedule::append(Batch& batch, StepPlace place, FrameFields fields, const ListSettings& list) {
  if (searches_at(place.step, list)) last_search_ = place.step;
  StepKind kind = list.step_at(place.step - last_search_);
  kind.watch =
      !kind.search && (watches_closely(place.step) || is_due(place.step - last_search_, list.watch_interval()) ||
                       searches_at(place.step + 1, list));
  kind.energy = kind.virial =
      place.is_first || place.is_last || fields.energies || is_due(place.step, params_->output.energy_calculation);
  kind.tries_volume = params_->barostat.tries_move_at(place.step);
  if (kind.tries_volume) kind.energy = kind.virial = true;
  for (unsigned bit = 1; const auto& [interval, needs_energies] : registry_->periods()) {
    if (is_due(place.step, interval)) kind.periods |= bit;
    if (is_due(place.step, interval) && needs_energies) kind.energy = kind.virial = true;
    bit *= 2;
  }
  kind.slow_forces = is_due(place.step, params_->multiple_time_stepping.factor);
  kind.frame = fields.has_atoms();
  integrator_->classify(place, kind);
  batch.kinds.push_back(kind);
  if (fields.any()) batch.reports.push_back({place, fields});
}

int Schedule::batch_period(const ListSettings& list) const {
  return usual_length_ % list.search_interval == 0 ? usual_length_ : list.search_interval;
}

Batch Schedule::empty_batch(std::int64_t first, const ListSettings& list) const {
  return {.first_step = first,
          .is_replay_point = restarts_at(first) || is_due(first, batch_period(list)),
          .list_age = first - last_search_};
}

Batch Schedule::next_batch(std::int64_t first, std::int64_t end, const ListSettings& list) {
  const int period = batch_period(list);
  Batch batch = empty_batch(first, list);
  bool has_frame = false;
  for (std::int64_t step = first; step < end && step - first < longest_batch; ++step) {
    const StepPlace place{step, step == first_step_, false};
    if (step > first && (is_due(step, period) || (has_frame && needs(place).has_atoms()))) break;
    const FrameFields fields = needs(place);
    append(batch, place, fields, list);
    has_frame = has_frame || fields.has_atoms();
    if (fields.modules) break;
  }
  return batch;
}

Batch Schedule::trial(StepPlace place, FrameFields fields, std::uint32_t omitted, const ListSettings& list) {
  Batch batch = empty_batch(place.step, list);
  append(batch, place, fields, list);
  batch.kinds.front().is_trial = true;
  batch.kinds.front().tries_volume = false;
  batch.kinds.front().omitted = omitted;
  return batch;
}

std::vector<Batch> Schedule::next_period(std::int64_t step, const ListSettings& list) const {
  const int period = batch_period(list);
  const std::int64_t end = (step / period + 2) * period;
  Schedule copy = *this;
  std::vector<Batch> batches;
  for (step = end - period; step < end; step = batches.back().end())
    batches.push_back(copy.next_batch(step, end, list));
  return batches;
}

std::vector<Batch> Schedule::next_trials(std::int64_t step, FrameFields fields, std::uint32_t omitted,
                                         const ListSettings& list) const {
  const int period = batch_period(list);
  const std::int64_t end = (step / period + 2) * period;
  Schedule copy = *this;
  std::vector<Batch> batches;
  for (step = end - period; step < end; ++step) batches.push_back(copy.trial({step}, fields, omitted, list));
  return batches;
}

}  // namespace octomd
