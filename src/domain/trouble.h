#pragma once

#include <atomic>

#include "domain/domain.h"

// How the CPU's native tasks use the status, which they are given as adds_to().
namespace octomd {

inline void report_trouble(Status& status, int trouble, int step_offset, int atom = -1) {
  int none = trouble_none;
  if (!std::atomic_ref(status.trouble).compare_exchange_strong(none, trouble)) return;
  status.step_offset = step_offset;
  status.atom = atom;
}

inline bool has_trouble(Status& status) { return std::atomic_ref(status.trouble).load() != trouble_none; }

}  // namespace octomd
