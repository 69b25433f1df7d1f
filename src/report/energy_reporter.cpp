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

[[noreturn]] void refuse_to_append(const OutputFile& file, const std::string& reason) {
  throw Error(ErrorKind::input, text("cannot append to {}: {}", file.path().string(), reason),
              "pass -noappend to write new files");
}

/// The index of the named term, or else the number of terms.
std::size_t find_term(std::span<const Observable> terms, const std::string& name) {
  return std::ranges::find(terms, name, &Observable::name) - terms.begin();
}

void count_steps(EnergyHistory& history, std::int64_t steps) {
  history.since_frame.steps += steps;
  history.whole_run.steps += steps;
}

}  // namespace

void EnergyReporter::continue_file(EnergyHistory history) {
  continues_file_ = true;
  terms_ = EdrReader(file_.path()).terms();
  auto& columns = history.pending.columns;
  if (const std::size_t count = history_.pending.columns.size(); columns.size() != count) {
    if (!columns.empty() && !columns.front().empty()) {
      refuse_to_append(file_, "the checkpoint has free-energy samples for it, and this run's are of another kind");
    }
    columns.assign(count, {});
  }
  history_ = std::move(history);
  const EnergySums& run = history_.whole_run;
  if (run.samples > 0 && run.sums.size() != terms_.size()) {
    refuse_to_append(file_, text("it has {} terms, but the checkpoint has sums of {}", terms_.size(), run.sums.size()));
  }
}

void EnergyReporter::include_samples() {
  history_.pending.columns.resize(samples_.emplace(params_, schedule_.kind == RunKind::rerun).column_count());
}

void EnergyReporter::require_same_terms(std::span<const Observable> energies) const {
  if (!continues_file_) return;
  // A file may have more of them than a new one would: those of 0.1.0 list the differences to other lambda states.
  for (const Observable& term : terms_) {
    if (find_term(energies, term.name) == energies.size()) {
      refuse_to_append(file_, text("this run does not compute its term '{}'", term.name));
    }
  }
  for (const Observable& term : energy_file_terms(energies, schedule_.has_chain_variables)) {
    if (find_term(terms_, term.name) == terms_.size()) {
      refuse_to_append(file_, text("it has no place for this run's term '{}'", term.name));
    }
  }
}

FrameFields EnergyReporter::needs(StepPlace place) const {
  // The first step names the terms, so that every checkpoint finds the file with its header.
  const auto has_block = [&](const auto& module) { return is_due(place.step, module->block_interval()); };
  return {.energies =
              schedule_.energy_sample(place) || schedule_.energy_frame(place) || has_sample(place) || place.is_first,
          .modules = schedule_.energy_frame(place) && std::ranges::any_of(params_.modules, has_block)};
}

void EnergyReporter::match_terms(const Frame& frame) {
  require_same_terms(frame.energies);
  if (!continues_file_) {
    terms_ = energy_file_terms(frame.energies, schedule_.has_chain_variables);
    file_.append(encode_edr_header(terms_));
  }
  for (const Observable& term : terms_) index_in_frame_.push_back(find_term(frame.energies, term.name));
}

void EnergyReporter::report(const Frame& frame) {
  const std::int64_t step = frame.place.step;
  if (const Observable* term = first_unwritable(frame.energies)) {
    throw Error(ErrorKind::unstable, text("'{}' is not finite at step {}", term->name, step),
                "two atoms probably overlap");
  }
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
  if (samples_ && samples_->is_due_at(step)) samples_->add_sample(frame, history_.pending);
  if (!schedule_.energy_frame(frame.place)) return;
  auto blocks = samples_ ? samples_->take_edr_blocks(history_.pending) : std::vector<EdrBlock>{};
  for (const auto& module : params_.modules) {
    if (!is_due(step, module->block_interval())) continue;
    ModuleBlock own = module->block(params_, frame);
    EdrBlock& block = blocks.emplace_back(EdrBlock{own.id});
    for (std::vector<double>& array : own.arrays) block.arrays.push_back({EdrArray::Type::float32, std::move(array)});
  }
  file_.append(encode_edr_frame(step, frame.time, time_step_, values, history_.since_frame, blocks));
  history_.since_frame = {};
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
