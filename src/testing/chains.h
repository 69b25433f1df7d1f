#pragma once

#include "formats/tpr.h"

namespace octomd::testing {

/// A straight chain of bonded atoms along x, in a cubic box, with PME and cut-offs of 1 nm. Only its ends have LJ, and
/// they have opposite charges. All of its atoms exclude each other.
TprFile make_chain(int links, double length, double box);

}  // namespace octomd::testing
