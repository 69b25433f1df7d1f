#include "forces/pme/radices.h"

#include <limits>

namespace octomd {
namespace {

constexpr int max_butterfly = 16;

/// Roughly a work-item's time: a trip through local memory, and a butterfly that is quadratic beyond the registers.
double pass_cost(int radix) { return 20 + radix + (radix <= max_butterfly ? 0.02 : 1.0) * radix * radix; }

}  // namespace

Radices choose_radices(int length) {
  Radices best;
  double best_cost = std::numeric_limits<double>::infinity();
  // Among equals the largest first radix wins: that pass has no twiddles, and the last one carries the solver.
  for (int first = max_butterfly; first >= 1; --first) {
    if (length % first != 0) continue;
    for (int last = 1; last <= length / first; ++last) {
      if (length / first % last != 0) continue;
      const int middle = length / first / last;
      const double cost = pass_cost(first) + (middle > 1 ? pass_cost(middle) : 0) + pass_cost(last);
      if (cost > best_cost - 1e-6) continue;
      best = {first, middle, last};
      best_cost = cost;
    }
  }
  return best;
}

}  // namespace octomd
