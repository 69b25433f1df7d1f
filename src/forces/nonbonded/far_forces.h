#pragma once

#include <array>

#include "device/kernel.h"
#include "physics/pair_potential.h"

namespace octomd {

/// The polynomials of far.inc hold from this share of the cut-off on.
constexpr double nearest_far_share = 0.75;

/// The F/r of far entries, as the coefficients of u, u^2 and so on. far.inc describes them.
struct FarForces {
  double cutoff2 = 0;
  std::array<double, 5> coulomb{};
  std::array<double, 4> lj{};
  double repulsion = 0;  ///< A pair's strength of `lj` is its 6 c6, less this times its 12 c12.
};

/// Both forces must end at `cutoff`.
FarForces fit_far_forces(const exact::PairPotential& potential, double cutoff);

void set_far_options(KernelOptions& options, const FarForces& far);

}  // namespace octomd
