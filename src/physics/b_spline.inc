// Cardinal B-splines, which share a point's charge among `order` grid points.
// Vector code includes this once for each instruction set.

enum { max_spline_order = 12 };

// For a point `fraction` of the way through cell c: the weights of grid points c to c + order - 1, times (order - 1)!,
// and their derivatives, times (order - 2)!. Callers fold the factorials into a constant. The order is at least 3.
INLINE void b_spline(int order, real fraction, real* weights, real* slopes) {
  weights[0] = REAL(1) - fraction;
  weights[1] = fraction;
  UNROLL
  for (int degree = 2; degree < max_spline_order; ++degree) {
    if (degree >= order) break;
    slopes[degree] = weights[degree - 1];
    weights[degree] = fraction * weights[degree - 1];
    UNROLL
    for (int i = degree - 1; i > 0; --i) {
      slopes[i] = weights[i - 1] - weights[i];
      weights[i] = (fraction + REAL(degree - i)) * weights[i - 1] + (REAL(i + 1) - fraction) * weights[i];
    }
    slopes[0] = -weights[0];
    weights[0] *= REAL(1) - fraction;
  }
}
