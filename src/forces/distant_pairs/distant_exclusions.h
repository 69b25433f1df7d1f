#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/distant_pairs/long_molecules.h"
#include "forces/force_term.h"

namespace octomd {

/// Completes what the pair kernel does for excluded atoms that may be far apart. They exclude each other within the
/// whole molecule, at any distance, and interact as usual with each other's periodic images. `molecules` must outlive
/// it.
std::unique_ptr<ForceTerm> make_distant_exclusions(Domain& domain, const System& system, const RunParams& params,
                                                   const Splitting& splitting, const LongMolecules& molecules);

}  // namespace octomd
