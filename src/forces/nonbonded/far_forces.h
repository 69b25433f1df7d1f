#pragma once

#include "device/kernel.h"
#include "physics/pair_potential.h"

namespace octomd {

/// The polynomials of far.inc hold from this share of the cut-off on.
constexpr double nearest_far_share = 0.75;

/// Fits those polynomials, and sets their options. Both forces must end at `cutoff`, which is 0 without far entries.
void set_far_options(KernelOptions& options, const exact::PairPotential& potential, double cutoff);

}  // namespace octomd
