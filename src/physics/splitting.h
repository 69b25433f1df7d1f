#pragma once

#include <vector>

namespace octomd {

/// How an Ewald sum divides 1/r into a short-range part for the pair kernel and a smooth part for the mesh.
struct Splitting {
  double cutoff = 1;
  /// The Gaussian splitting: the smooth part is erf(beta r)/r. Unused if there is a polynomial.
  double beta = 0;
  /// The polynomial splitting: the smooth part is sum of a_n t^2n / (2n + 1) / cutoff for t = r/cutoff below 1, and 1/r
  /// beyond. These are the a_n.
  std::vector<double> polynomial;

  bool is_gaussian() const { return polynomial.empty(); }
};

}  // namespace octomd
