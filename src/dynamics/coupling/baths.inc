// The reference temperatures.
#pragma once

#include "domain/domain.inc"
#include "dynamics/layout.inc"
// It needs both of those.
#include "dynamics/coupling/layout.inc"

#define TWO_PI 6.283185307179586

INLINE double bath_temperature(Bath bath, GLOBAL const AnnealingPoint* points, double time) {
  if (bath.points_begin == bath.points_end) return fmax(bath.temperature, 0.0);
  // The times were stored in single precision.
  const double margin = 1e-5;
  const AnnealingPoint last = points[bath.points_end - 1];
  if (bath.is_periodic && last.time > 0.0) time = fmax(0.0, time - last.time * floor((time + margin) / last.time));
  for (int k = bath.points_begin + 1; k < bath.points_end; ++k) {
    const AnnealingPoint from = points[k - 1];
    const AnnealingPoint to = points[k];
    if (time > to.time) continue;
    const double fraction = to.time - from.time < margin ? 1.0 : (time - from.time) / (to.time - from.time);
    return fmax(0.0, from.temperature + fraction * (to.temperature - from.temperature));
  }
  return last.temperature;
}
