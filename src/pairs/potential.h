#pragma once

#include "device/kernel.h"
#include "model/run_params.h"
#include "physics/pair_potential.h"
#include "physics/splitting.h"

namespace octomd {

/// The splitting is used only with CoulombKind::ewald.
exact::PairPotential make_pair_potential(const RunParams& params, const Splitting& splitting);

/// Sets the options from which potential_options.inc makes the same potential in a kernel.
void set_potential_options(KernelOptions& options, const exact::PairPotential& potential);

/// Where the pair kernel's share of Coulomb's interaction ends.
double coulomb_cutoff(const NonbondedParams& params, const Splitting& splitting);

/// Up to where the pair kernel has all of an excluded pair's term.
double exclusion_cutoff(const NonbondedParams& params, const Splitting& splitting);

/// 1 / (4 pi epsilon_0 epsilon_r).
double coulomb_constant(const NonbondedParams& params);

}  // namespace octomd
