#include "engine/plan_cache.h"

#include <algorithm>

namespace octomd {

Executable& PlanCache::get(const Piece& piece, const std::function<Plan()>& build) {
  constexpr std::int64_t most_steps = 5000;
  auto entry = entries_.find(piece);
  if (entry == entries_.end()) {
    if (steps_ > most_steps) peers_->device().finish();
    while (steps_ > most_steps) {
      const auto oldest =
          std::ranges::min_element(entries_, {}, [](const auto& other) { return other.second.last_use; });
      steps_ -= std::ssize(oldest->first.kinds);
      entries_.erase(oldest);
    }
    entry = entries_.emplace(piece, Entry{peers_->prepare(build())}).first;
    steps_ += std::ssize(piece.kinds);
  }
  entry->second.last_use = ++uses_;
  return *entry->second.executable;
}

void PlanCache::clear() {
  peers_->device().finish();
  entries_.clear();
  steps_ = 0;
}

}  // namespace octomd
