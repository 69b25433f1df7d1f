#pragma once

#include <vector>

#include "forces/awh/settings.h"

// Biases that the simulations of an ensemble share. All of them make each of these calls together.
namespace octomd::awh {

/// Sets AwhBias::walkers. Throws an input Error if biases of one group differ.
void find_walkers(const AllGather& all_gather, RunParams& params);

/// Adds the other walkers' samples and covered indices to this one's, and averages the profiles and the friction.
void pool_samples(const AllGather& all_gather, const AwhBias& bias, const AwhShape& shape, std::vector<double>& state,
                  std::vector<int>& covered);

}  // namespace octomd::awh
