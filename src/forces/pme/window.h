#pragma once

namespace octomd {

#include "forces/pme/window_layout.inc"

/// What spreads a charge along one axis of the grid: a B-spline, or one that is tapered for a coarse grid.
///
/// A B-spline's response vanishes just at the aliases of frequency 0. Tapering moves two of those zeros to the aliases
/// of the waves that matter, as a prolate window does, but the weights still sum to 1 and the force stays continuous.
struct Window {
  int order = 4;
  double taper = 0;  ///< The square of the grid's spacing over the cut-off, or 0 for a B-spline.

  /// To a wave of so many cycles per grid point.
  double response(double frequency) const;
  /// The factor that is left on such a wave after spreading, deconvolution and gathering. See MeshSpec::least_squares.
  double gain(double frequency, bool least_squares) const;

  WindowPolynomials polynomials() const;
  double peak_weight() const;
};

}  // namespace octomd
