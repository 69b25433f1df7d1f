#pragma once

#include <memory>

#include "forces/force_term.h"
#include "model/run_params.h"
#include "pairs/pair_list.h"
#include "physics/splitting.h"

namespace octomd {

/// Coulomb and Lennard-Jones interactions within the cut-off, for one part's i-clusters in a pair list that must
/// outlive the term. With an Ewald sum it also takes back what the mesh adds for excluded pairs and for each atom with
/// itself.
std::unique_ptr<ForceTerm> make_nonbonded(Domain& domain, const System& system, const RunParams& params,
                                          const Splitting& splitting, const AtomKinds& kinds, const PairList& list,
                                          Part part = Part::owned);

}  // namespace octomd
