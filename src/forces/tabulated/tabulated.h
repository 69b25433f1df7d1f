#pragma once

#include <memory>

#include "forces/bonded/kinds.h"
#include "forces/force_term.h"

namespace octomd {

/// The tabulated bonds, angles and dihedrals of one time scale, or null if there are none.
std::unique_ptr<ForceTerm> make_tabulated(Domain& domain, const System& system, const RunParams& params,
                                          TimeScale time_scale);

}  // namespace octomd
