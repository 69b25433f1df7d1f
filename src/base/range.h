#pragma once

#include <cstdint>

namespace octomd {

/// The indices from `first` on, and before `end`.
struct Range {
  int first = 0, end = 0;

  int size() const { return end - first; }
  /// In units of which both ends are multiples.
  Range in_units_of(int unit) const { return {first / unit, end / unit}; }
  /// One of `count` nearly equal pieces.
  Range piece(int index, int count) const {
    const auto start = [&](std::int64_t at) { return first + static_cast<int>(size() * at / count); };
    return {start(index), start(index + 1)};
  }
};

}  // namespace octomd
