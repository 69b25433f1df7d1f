// Shares a point's charge among `order` grid points. Vector code includes this once for each instruction set.

// The even or the odd part of a polynomial, over t if it is odd.
INLINE real part_of_polynomial(const float* coefficients, int terms, int parity, real t2) {
  const int last = (terms - 1 - parity) / 2 * 2 + parity;
  real sum = REAL(coefficients[last]);
  UNROLL
  for (int k = 2; k < window_terms; k += 2) {
    if (k <= last) sum = sum * t2 + REAL(coefficients[last - k]);
  }
  return sum;
}

// For a point `fraction` of the way through cell c: the weights of grid points c to c + order - 1, and their
// derivatives.
INLINE void window_weights(const WindowPolynomials* window, int order, real fraction, real* weights, real* slopes) {
  const real t = fraction - REAL(0.5f);
  UNROLL
  for (int i = 0; i < max_window_order / 2; ++i) {
    if (2 * i >= order) break;
    const real even = part_of_polynomial(window->weights[i], order + 2, 0, t * t);
    const real odd = part_of_polynomial(window->weights[i], order + 2, 1, t * t);
    weights[i] = even + odd * t;
    weights[order - 1 - i] = even - odd * t;
    const real even_slope = part_of_polynomial(window->slopes[i], order + 1, 0, t * t);
    const real odd_slope = part_of_polynomial(window->slopes[i], order + 1, 1, t * t);
    slopes[i] = odd_slope * t + even_slope;
    slopes[order - 1 - i] = odd_slope * t - even_slope;
  }
}
