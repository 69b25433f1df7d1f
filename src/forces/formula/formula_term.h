#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/force_term.h"

namespace octomd {

/// System::formulas, whose energy is EnergyTerm::external. Null if there are none. It is for a rank that is alone.
std::unique_ptr<ForceTerm> make_formulas(Domain& domain, const System& system, const RunParams& params);

}  // namespace octomd
