#include "report/energy_reporter.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "formats/edr.h"
#include "formats/edr_reader.h"
#include "report/energy_terms.h"

namespace octomd {
namespace {

constexpr const char* append_hint = "pass -noappend to write new files";

void count_steps(EnergyHistory& history, std::int64_t steps) {
  history.since_frame.steps += steps;
  history.whole_run.steps += steps;
}

}  // namespace

void EnergyReporter::continue_file(EnergyHistory history) {
  continues_file_ = true;
  terms_ = EdrReader(file_.path()).terms();
  history_ = std::move(history);
  const EnergySums& run = history_.whole_run;
  if (run.samples > 0 && run.sums.size() != terms_.size()) {
    throw Error(ErrorKind::input,
                text("cannot append to {}: it has {} terms, but the checkpoint has sums of {}", file_.path().string(),
                     terms_.size(), run.sums.size()),
                append_hint);
  }
}

FrameFields EnergyReporter::needs(StepPlace place) const {
  // The first step names the terms, so that every checkpoint finds the file with its header.
  return {.energies = schedule_.energy_sample(place) || schedule_.energy_frame(place) || has_sample(place) ||
                      (place.is_first && !continues_file_)};
}

void EnergyReporter::match_terms(const Frame& frame) {
  if (!continues_file_) {
    terms_ = energy_file_terms(frame.energies);
    file_.append(encode_edr_header(terms_));
  }
  for (const Observable& term : terms_) {
    const auto found = std::ranges::find(frame.energies, term.name, &Observable::name);
    if (found == frame.energies.end()) {
      throw Error(
          ErrorKind::input,
          text("cannot append to {}: this run does not compute its term '{}'", file_.path().string(), term.name),
          append_hint);
    }
    index_in_frame_.push_back(found - frame.energies.begin());
  }
}

void EnergyReporter::report(const Frame& frame) {
  const std::int64_t step = frame.place.step;
  if (schedule_.kind == RunKind::minimisation && last_frame_step_ == step) return;
  if (index_in_frame_.empty()) match_terms(frame);
  std::vector<double> values;
  values.reserve(terms_.size());
  for (const std::size_t index : index_in_frame_) values.push_back(frame.energies[index].value);

  count_steps(history_, schedule_.kind == RunKind::dynamics ? step + 1 - uncounted_step_ : 1);
  uncounted_step_ = step + 1;
  if (schedule_.energy_sample(frame.place)) {
    history_.since_frame.add_sample(values);
    history_.whole_run.add_sample(values);
  }
  const std::vector<EdrBlock> blocks = samples_ ? samples_->edr_blocks(frame) : std::vector<EdrBlock>{};
  const bool opens_file = has_sample(frame.place) && history_.whole_run.steps == history_.since_frame.steps;
  if (schedule_.energy_frame(frame.place) || opens_file) {
    file_.append(encode_edr_frame(step, frame.time, time_step_, values, history_.since_frame, blocks));
    history_.since_frame = {};
    last_frame_step_ = step;
  } else if (has_sample(frame.place)) {
    file_.append(encode_edr_frame(step, frame.time, time_step_, {}, {}, blocks));
  }
}

EnergyHistory EnergyReporter::history_before(std::int64_t step) const {
  EnergyHistory history = history_;
  count_steps(history, step - uncounted_step_);
  return history;
}

std::vector<Observable> EnergyReporter::averages() const {
  const EnergySums& run = history_.whole_run;
  if (run.samples == 0) return {};
  std::vector<Observable> means = terms_;
  for (std::size_t term = 0; term < means.size(); ++term) {
    means[term].value = run.sums[term] / static_cast<double>(run.samples);
  }
  return means;
}

}  // namespace octomd
