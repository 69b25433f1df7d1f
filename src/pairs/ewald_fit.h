#pragma once

#include <vector>

namespace octomd {

/// A ratio of polynomials of equal degree, lowest term first. The denominator's leading term is 1, and is not listed.
struct MonicRatio {
  std::vector<double> numerator, denominator;
};

/// F/r of the potential -erf(beta r)/r.
double gaussian_force(double beta, double r2);

/// The shortest ratio in r^2 that gives gaussian_force up to the cut-off about as exactly as a float holds it.
MonicRatio fit_gaussian_force(double beta, double cutoff);

}  // namespace octomd
