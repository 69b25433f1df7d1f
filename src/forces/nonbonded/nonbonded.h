#pragma once

#include <memory>

#include "forces/force_term.h"
#include "model/run_params.h"
#include "pairs/pair_list.h"
#include "physics/splitting.h"

namespace octomd {

/// One of `pieces` equal pieces of the i-clusters.
struct PairWork {
  int piece = 0, pieces = 1;
};

/// Coulomb and Lennard-Jones interactions within the cut-off, for some i-clusters of a pair list that must
/// outlive the term. With an Ewald sum it also takes back what the mesh adds for excluded pairs and for each atom with
/// itself.
std::unique_ptr<ForceTerm> make_nonbonded(Domain& domain, const System& system, const RunParams& params,
                                          const Splitting& splitting, const AtomKinds& kinds, const PairList& list,
                                          PairWork work = {});

}  // namespace octomd
