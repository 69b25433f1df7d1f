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

/// The Gaussian with erfc(beta cutoff) = tolerance, which is what `ewald-rtol` means.
Splitting gaussian_splitting(double cutoff, double tolerance);

/// The beta of LJ-PME. The short-range part of 1/r^6 is exp(-x) (1 + x + x^2/2) / r^6 for x = (beta r)^2, and
/// `ewald-rtol-lj` is its share at the cut-off.
double dispersion_beta(double cutoff, double tolerance);

/// The smooth part of 1/r, for r >= 0.
double smooth_potential(const Splitting& splitting, double r);

/// The Fourier transform of the smooth part, over that of 1/r, at the wave number k (2 pi over the wavelength).
double smooth_spectrum(const Splitting& splitting, double k);

/// The integral of the short-range part over all space, in nm^2.
double short_range_integral(const Splitting& splitting);

}  // namespace octomd
