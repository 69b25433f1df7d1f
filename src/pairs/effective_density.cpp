#include "pairs/effective_density.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

namespace octomd {

double effective_density(const State& state, double cutoff) {
  const Box& box = state.box;
  constexpr double most_cells = 1 << 20;
  Vec3 cells;
  for (int axis = 0; axis < 3; ++axis) cells[axis] = std::clamp(std::floor(box[axis][axis] / cutoff), 1.0, most_cells);
  std::unordered_map<std::int64_t, int> counts;
  double neighbours = 0;
  for (const Vec3f& position : state.positions) {
    Vec3 rest = widen(position);
    double cell = 0;
    for (int axis = 2; axis >= 0; --axis) {
      rest -= box[axis] * std::floor(rest[axis] / box[axis][axis]);
      const double index = std::floor(rest[axis] / box[axis][axis] * cells[axis]);
      cell = cell * cells[axis] + std::fmin(std::fmax(index, 0), cells[axis] - 1);
    }
    neighbours += 2.0 * counts[static_cast<std::int64_t>(cell)]++ + 1;
  }
  return neighbours / static_cast<double>(state.positions.size()) * cells.x * cells.y * cells.z / volume(box);
}

}  // namespace octomd
