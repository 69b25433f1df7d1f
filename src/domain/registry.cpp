#include "domain/registry.h"

#include "base/error.h"
#include "base/text.h"
#include "domain/domain.h"

namespace octomd {

Buffer<double> Registry::state(std::string name, std::size_t size, ModuleState::Owner owner) {
  Buffer<double> buffer = device_->allocate<double>(size);
  keep(buffer);
  saved_[std::move(name)] = {buffer, owner};
  return buffer;
}

int Registry::samples(std::string name, int count) {
  const int first = ledger_->reserve(count);
  samples_[std::move(name)] = {first, count};
  return first;
}

int Registry::trouble(Explanation explanation) {
  explanations_.push_back(std::move(explanation));
  return first_module_trouble + static_cast<int>(explanations_.size()) - 1;
}

void Registry::set_parameters(const RunParams& params) const {
  for (const auto& update : updates_) update(params);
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
