#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

/// The energy and virial that the LJ cut-off and its modifier leave out, for a uniform fluid. It adds no forces, and
/// observes "Pres. DC". Null if `DispCorr` is off.
std::unique_ptr<ForceTerm> make_dispersion_correction(Domain& domain, const System& system, const RunParams& params);

}  // namespace octomd
