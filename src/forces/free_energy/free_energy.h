#pragma once

#include <memory>
#include <string>
#include <vector>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "model/run_params.h"
#include "physics/splitting.h"

namespace octomd {

/// All that is not linear in lambda: the non-bonded pairs of perturbed atoms, which the pair kernel must leave out, and
/// perturbed bonded interactions. Null without free energy.
///
/// It observes dH/dlambda and the energy differences to other states, with what others add to Ledger::lambda_slope.
/// Its entries by pair of energy groups belong added to those of the same name.
std::unique_ptr<ForceTerm> make_free_energy(Domain& domain, const System& system, const RunParams& params,
                                            const Splitting& splitting);

/// Names each setting that cannot be combined with free energy.
std::vector<std::string> unsupported_free_energy(const System& system, const RunParams& params);

}  // namespace octomd
