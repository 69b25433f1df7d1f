#include "domain/registry.h"

#include <stdexcept>

#include "base/error.h"
#include "base/text.h"
#include "domain/domain.h"

namespace octomd {

Buffer<double> Registry::state(const std::string& name, std::size_t size, ModuleState::Owner owner) {
  if (!saved_.contains(name)) keep((saved_[name] = {device_->allocate<double>(size), owner}).buffer);
  return saved_[name].buffer;
}

Buffer<float> Registry::channel(const std::string& name, std::size_t size) {
  if (!channels_.contains(name)) channels_[name] = device_->allocate<float>(size);
  return channels_[name];
}

std::uint8_t Registry::every(Period period) {
  if (periods_.size() == 8 * sizeof(StepKind::periods)) throw std::logic_error("StepKind::periods has no bit left");
  periods_.push_back(period);
  return 1U << (periods_.size() - 1);
}

int Registry::samples(const std::string& name, int count) {
  if (!samples_.contains(name)) samples_[name] = {ledger_->reserve(count), count};
  return samples_[name].first;
}

int Registry::trouble(Explanation explanation) {
  explanations_.push_back(std::move(explanation));
  return first_module_trouble + static_cast<int>(explanations_.size()) - 1;
}

void Registry::set_parameters(const RunParams& params) const {
  for (const auto& update : updates_) update(params);
}

void Registry::clear() const {
  for (const Buffer<float>* buffer : cleared_) device_->write(*buffer, std::vector<float>(buffer->size()));
}

void Registry::save(State& state) const {
  for (const auto& [name, saved] : saved_) state.modules[name] = {device_->read(saved.buffer), saved.owner};
}

void Registry::load(const State& state) const {
  for (const auto& [name, saved] : saved_) {
    const auto entry = state.modules.find(name);
    const bool fits = entry != state.modules.end() && entry->second.values.size() == saved.buffer.size();
    if (entry != state.modules.end() && !fits && saved.owner == ModuleState::Owner::simulation) {
      throw Error(ErrorKind::input, text("the state has {} values for {}, but this input needs {}",
                                         entry->second.values.size(), name, saved.buffer.size()));
    }
    device_->write(saved.buffer, fits ? entry->second.values : std::vector<double>(saved.buffer.size()));
  }
}

void Registry::sample(Record record, Frame& frame) const {
  for (const auto& [name, entries] : samples_) {
    const Record own = record.subspan(entries.first, entries.second);
    frame.samples[name].assign(own.begin(), own.end());
  }
}

const Registry::Explanation* Registry::explanation(int trouble) const {
  return trouble >= first_module_trouble ? &explanations_.at(trouble - first_module_trouble) : nullptr;
}

}  // namespace octomd
