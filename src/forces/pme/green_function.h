#pragma once

#include <functional>
#include <vector>

#include "device/buffer.h"
#include "physics/splitting.h"

namespace octomd {

#include "forces/pme/fft_layout.inc"

/// The mesh leaves out a polynomial splitting's spectrum from here on, in units of 1/cutoff. It is twice the bandwidth.
inline constexpr double polynomial_reach = 26;

/// The Fourier transform G(k) of the smooth pair potential that a mesh sums.
struct GreenFunction {
  bool is_coulomb = true;
  /// G k^2 for Coulomb's potential, otherwise G. It is even in k.
  std::function<double(double k)> shape;
  /// The wave number from which it is taken as zero.
  double reach = 0;
  /// What stands for G(0).
  double zero_mode = 0;

  double pieces_per_wave_number() const { return (green_pieces - 1) / reach; }
  /// `shape` as green_pieces cubics of equal width, each in a variable from 0 to 1.
  std::vector<Float4> cubic_pieces() const;
  /// For a pair energy of `coupling` times the potential, and a grid that holds `unit` times the strengths.
  GreenScales scales(double coupling, double unit) const;
};

/// For the smooth part of 1/r. Its zero mode is the energy of a uniform background that cancels the net charge.
GreenFunction coulomb_green_function(const Splitting& splitting);

/// For the smooth part of 1/r^6.
GreenFunction dispersion_green_function(double beta);

}  // namespace octomd
