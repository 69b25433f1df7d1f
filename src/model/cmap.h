#pragma once

#include <span>

#include "model/interactions.h"

namespace octomd {

/// Gives the energies, in the order of CmapGrid, the derivatives of periodic cubic splines.
CmapGrid make_cmap(int size, std::span<const double> energies);

}  // namespace octomd
