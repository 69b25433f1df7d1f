#pragma once

namespace octomd {

/// The indices from `first` on, and before `end`.
struct Range {
  int first = 0, end = 0;

  int size() const { return end - first; }
  /// In units of which both ends are multiples.
  Range in_units_of(int unit) const { return {first / unit, end / unit}; }
};

}  // namespace octomd
