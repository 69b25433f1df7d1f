#include "engine/batch_loop.h"

#include <algorithm>

#include "engine/blow_up.h"

namespace octomd {

BatchLoop::BatchLoop(const System& system, const RunParams& params, Stepper& stepper, Choices& choices,
                     const std::vector<Reporter*>& reporters, std::int64_t first_step, bool expects_short_calls)
    : system_(system),
      params_(params),
      stepper_(stepper),
      choices_(choices),
      host_(stepper.forces().host_forces()),
      expects_short_calls_(expects_short_calls),
      schedule_(params, stepper.integrator(), stepper.domain(), reporters, first_step),
      writer_(reporters),
      step_(first_step),
      reported_(first_step) {
  if (stepper.domain().device().is_reproducible()) replay_point_.emplace(Snapshot(stepper.domain()));
  // Neither can take back a step that it has passed.
  if (replay_point_ || host_ != nullptr) schedule_.watch_closely_until(std::numeric_limits<std::int64_t>::max());
}

std::int64_t BatchLoop::launch(Batch batch, bool is_cut) {
  const int period = schedule_.batch_period(choices_.list());
  const bool in_pieces =
      expects_short_calls_ && is_cut && !(is_due(batch.first_step, period) && is_due(batch.end(), period));
  if (in_pieces && !stepper_.is_prepared(pieces_of(batch))) {
    for (const Batch& usual : schedule_.next_period(batch.first_step, choices_.list())) {
      stepper_.prepare(possible_pieces(usual));
    }
  }
  return stepper_.launch(std::move(batch), in_pieces);
}

void BatchLoop::run_until(std::int64_t end, const std::function<bool(std::int64_t)>& pause) {
  const std::int64_t start = step_;
  std::int64_t queued = step_;
  while (step_ < end) {
    while (stepper_.can_launch() && queued < end) {
      const std::int64_t limit = queued < lone_step_ ? lone_step_ : queued == lone_step_ ? lone_step_ + 1 : end;
      Batch batch = schedule_.next_batch(queued, std::min(limit, end), choices_.list());
      const bool is_cut = queued == start || batch.end() == end;
      queued = launch(std::move(batch), is_cut);
    }
    PendingBatch* sound = wait();
    if (sound != nullptr) accept(*sound);
    if (sound == nullptr || review_list()) queued = step_;
    if (halt_) end = *std::exchange(halt_, std::nullopt);
    if (pause && pause(reported_)) {
      const std::int64_t interval = choices_.list().search_interval;
      end = std::min(end, (std::max(queued, reported_) + interval - 1) / interval * interval);
    }
    stepper_.peers().agree(end);
  }
  writer_.flush();
  if (host_ != nullptr) host_->rethrow_failure();
}

Frame BatchLoop::try_step(bool is_last, FrameFields fields, std::uint32_t omitted) {
  const StepPlace place{step_, step_ == schedule_.first_step(), is_last};
  while (true) {
    run_until(place.step, {});
    Batch trial = schedule_.trial(place, fields, omitted, choices_.list());
    if (expects_short_calls_ && !is_last && !stepper_.is_prepared({{trial.kinds}})) {
      for (const Batch& other : schedule_.next_trials(step_, fields, omitted, choices_.list())) {
        stepper_.prepare({{other.kinds}});
      }
    }
    stepper_.launch(std::move(trial));
    const PendingBatch* sound = wait();
    halt_.reset();
    if (sound == nullptr) continue;
    const std::vector<Batch::Report>& reports = sound->batch().reports;
    return reports.empty() ? Frame{} : stepper_.frame(*sound, reports.front());
  }
}

Frame BatchLoop::evaluate(FrameFields fields, std::uint32_t omitted) { return try_step(false, fields, omitted); }

void BatchLoop::report_last_step() {
  const FrameFields fields = schedule_.needs({step_, step_ == schedule_.first_step(), true});
  Frame frame = try_step(true, fields, 0);
  if (fields.any()) writer_.push(std::move(frame));
  writer_.flush();
}

State BatchLoop::state() {
  if (!replay_point_) return stepper_.read_state(step_);
  // Placing the sites once more may change their last bits.
  Snapshot& now = stepper_.spare_snapshot();
  now.take();
  State state = stepper_.read_state(step_);
  now.restore();
  bool is_point = schedule_.restarts_at(step_);
  stepper_.peers().agree(is_point);
  const std::int64_t from = is_point ? step_ : replay_point_->step;
  state.replay = std::make_shared<const Replay>(Replay{
      replay_fingerprint(system_, params_), from, from == schedule_.first_step(),
      is_point ? choices_.save(stepper_) : replay_point_->choices, (is_point ? now : replay_point_->snapshot).read()});
  return state;
}

void BatchLoop::set_state(const State& state) {
  stepper_.set_state(state);
  step_ = reported_ = state.step;
  schedule_.restart_at(step_);
  if (!replay_point_ && host_ == nullptr) schedule_.watch_closely_until(step_);
}

void BatchLoop::meet(const AllGather& all_gather) {
  stepper_.meet(all_gather);
  // A replay could not repeat the meeting.
  if (replay_point_) schedule_.restart_at(step_);
}

void BatchLoop::set_reporters(const std::vector<Reporter*>& reporters) {
  writer_.set_reporters(reporters);
  schedule_.set_reporters(reporters);
  schedule_.set_first_step(step_);
}

bool BatchLoop::replay(const State& target) {
  const Replay* record = target.replay.get();
  // A host force has not seen the steps that would be repeated.
  if (!replay_point_ || host_ != nullptr || record == nullptr ||
      record->fingerprint != replay_fingerprint(system_, params_)) {
    return false;
  }
  Snapshot ordinary(stepper_.domain());
  ordinary.take();
  const std::vector<double> first_choices = choices_.save(stepper_);
  if (choices_.load(record->choices, stepper_) && record->step <= target.step &&
      record->step >= target.step - schedule_.batch_period(choices_.list()) &&
      replay_point_->load(*record, stepper_.domain())) {
    schedule_.set_first_step(record->is_first_step ? std::optional(record->step) : std::nullopt);
    roll_back(replay_point_->snapshot, record->step);
    if (leads_to(target)) return true;
  }
  schedule_.set_first_step(target.step);
  roll_back(ordinary, target.step);
  choices_.load(first_choices, stepper_);
  return false;
}

bool BatchLoop::leads_to(const State& target) {
  try {
    run_until(target.step, {});
  } catch (const BlowUp&) {
    return false;
  }
  const State reached = state();
  bool is_same = reached.positions == target.positions && reached.velocities == target.velocities;
  stepper_.peers().agree(is_same);
  return is_same;
}

PendingBatch* BatchLoop::wait() {
  auto [pending, status] = stepper_.wait();
  if (host_ != nullptr) halt_ = host_->take_halt();
  stepper_.peers().agree(halt_);
  if (halt_) status = {trouble_halted};
  if (status.trouble != trouble_none) {
    recover(pending, status);
    return nullptr;
  }
  // A reproducible run would find that at other steps, after a stop. A host force has seen the steps already.
  bool is_overheated = !replay_point_ && host_ == nullptr && choices_.tuner().note_overheating(status);
  stepper_.peers().agree(is_overheated);
  if (is_overheated) {
    roll_back(pending.backup(), step_);
    stepper_.make_room(trouble_none);
    choices_.choose_list(stepper_, step_);
    return nullptr;
  }
  status_ = status;
  return &pending;
}

void BatchLoop::accept(PendingBatch& pending) {
  const Batch& batch = pending.batch();
  if (const Turn& turn = status_.notes.turn; turn.is_set != 0 && !warning_ && step_ + turn.step_offset >= reported_) {
    warning_ = describe_turn(system_, params_.constraints, turn, step_);
  }
  if (replay_point_ && batch.is_replay_point) {
    std::swap(replay_point_->snapshot, pending.backup());
    replay_point_->step = step_;
    replay_point_->choices = choices_.save(stepper_);
  }
  for (const Batch::Report& report : batch.reports) {
    if (report.place.step >= reported_) writer_.push(stepper_.frame(pending, report));
  }
  step_ = batch.end();
  reported_ = std::max(reported_, step_);
  if (host_ != nullptr) host_->forget_before(replay_point_ ? replay_point_->step : step_);
}

bool BatchLoop::review_list() {
  if (!is_due(step_, schedule_.batch_period(choices_.list()))) return false;
  ListTuner::Verdict verdict = choices_.tuner().review(status_);
  stepper_.peers().agree(verdict);
  if (verdict == ListTuner::Verdict::keep && !stepper_.domain().wants_other_borders()) return false;
  stepper_.drop_batches(step_);
  schedule_.restart_at(step_);
  if (verdict == ListTuner::Verdict::measure_density) {
    const State now = state();
    if (stepper_.peers().is_first()) choices_.tuner().measure_density(now);
  }
  if (verdict == ListTuner::Verdict::keep) {
    stepper_.lay_out();
  } else {
    choices_.choose_list(stepper_, step_);
  }
  return true;
}

void BatchLoop::roll_back(const Snapshot& snapshot, std::int64_t step) {
  stepper_.roll_back(snapshot, step);
  step_ = step;
  schedule_.restart_at(step);
}

void BatchLoop::recover(PendingBatch& pending, const Status& status) {
  const Batch& batch = pending.batch();
  const int trouble = status.trouble;
  const std::int64_t step = step_ + status.step_offset;
  // After a halt, the steps before it are taken again.
  const bool is_harmless = trouble == trouble_list_full || trouble == trouble_halted;
  const bool has_cure = Choices::may_cure(trouble);
  // Where a batch starts depends on stops and pauses. So a reproducible run adds no search there, and it changes its
  // choices at the very step that needs that.
  const bool needs_lone_step = replay_point_ && has_cure && batch.kinds.size() > 1;
  if (needs_lone_step) lone_step_ = step;
  // The cause of a blow-up may be an atom that outran the list between two looks.
  const bool needs_closer_look = !has_cure && !is_harmless && !schedule_.watches_closely(step);
  if (needs_closer_look) schedule_.watch_closely_until(batch.end());

  const bool repeats = is_harmless || needs_lone_step || needs_closer_look;
  if (replay_point_ && repeats && !batch.is_replay_point) {
    roll_back(replay_point_->snapshot, replay_point_->step);
  } else {
    roll_back(pending.backup(), step_);
  }
  stepper_.make_room(trouble);
  if (repeats || (has_cure && choices_.cure(status, stepper_, step_))) return;
  writer_.flush();
  throw explain_trouble(system_, stepper_.domain().registry, status, state());
}

}  // namespace octomd
