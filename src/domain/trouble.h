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

inline void report_turn(Status& status, Turn turn) {
  Turn& first = status.open_notes.turn;
  if (std::atomic_ref(first.is_set).exchange(1) != 0) return;
  first.step_offset = turn.step_offset;
  first.first_atom = turn.first_atom;
  first.second_atom = turn.second_atom;
  first.cosine = turn.cosine;
}

inline bool has_trouble(Status& status) { return std::atomic_ref(status.trouble).load() != trouble_none; }

}  // namespace octomd
