#pragma once

#include <algorithm>

namespace octomd {

/// How fft.inc takes a length apart.
struct Radices {
  int first = 1, middle = 1, last = 1;

  int length() const { return first * middle * last; }
  int largest() const { return std::max({first, middle, last}); }
  /// The butterflies of one line in the pass that has the most.
  int most_butterflies() const { return length() / std::min({first, last, middle > 1 ? middle : first}); }
};

/// The cheapest radices for any length. The first is small enough for an in-register butterfly.
Radices choose_radices(int length);

}  // namespace octomd
