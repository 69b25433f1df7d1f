#include "model/cmap.h"

namespace octomd {
namespace {

/// A spline's slopes obey s[k - 1] + 4 s[k] + s[k + 1] = 3 (y[k + 1] - y[k - 1]) / h. Each sweep at least halves the
/// error.
void fit_slopes(CmapGrid& map, bool along_phi, double CmapGrid::Point::*value, double CmapGrid::Point::*slope) {
  constexpr int sweeps = 50;
  const int size = map.size;
  for (int line = 0; line < size; ++line) {
    const auto at = [&](int k) -> CmapGrid::Point& {
      const int wrapped = (k + size) % size;
      return map.points[along_phi ? wrapped * size + line : line * size + wrapped];
    };
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int k = 0; k < size; ++k) {
        const double rise = (at(k + 1).*value - at(k - 1).*value) * size / 360;
        at(k).*slope = (3 * rise - at(k - 1).*slope - at(k + 1).*slope) / 4;
      }
    }
  }
}

}  // namespace

CmapGrid make_cmap(int size, std::span<const double> energies) {
  using Point = CmapGrid::Point;
  CmapGrid map{.size = size};
  for (const double energy : energies) map.points.push_back({energy, 0, 0, 0});
  fit_slopes(map, true, &Point::energy, &Point::d_phi);
  fit_slopes(map, false, &Point::energy, &Point::d_psi);
  fit_slopes(map, true, &Point::d_psi, &Point::d_phi_psi);
  return map;
}

}  // namespace octomd
