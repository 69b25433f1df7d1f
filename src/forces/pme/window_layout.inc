// A spreading window as the kernels take it.
#pragma once

enum { max_window_order = 12, window_terms = max_window_order + 2 };

// The weights of the first half of the grid points, as polynomials in the distance from the middle of the cell. The
// other half are their mirror images. Those of a window of order n have n + 2 terms.
typedef struct {
  float weights[max_window_order / 2][window_terms];
  float slopes[max_window_order / 2][window_terms];
} WindowPolynomials;
