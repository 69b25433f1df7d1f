#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "domain/ledger.h"
#include "forces/bonded/group_pair_entries.h"
#include "model/perturbation.h"
#include "physics/host_dialect.h"

namespace octomd::alchemy {

#include "forces/free_energy/layout.inc"

/// The kernels' kinds of lambda, in their order.
inline constexpr std::array<LambdaKind, force_lambda_count> force_lambdas{LambdaKind::coulomb, LambdaKind::lj,
                                                                          LambdaKind::bonded, LambdaKind::restraint};

/// What pairs.kernel reads of the topology.
struct PairTables {
  std::vector<PerturbedAtom> perturbed;
  std::vector<std::uint32_t> exclusion_bits;
  std::vector<AtomStates> atoms;
  std::vector<Float4> lj;  ///< c6, c12 and the c6 of LJ-PME's mesh.
};

PairTables make_pair_tables(const System& system, const RunParams& params);

/// What listed.kernel reads of the topology.
struct ListedTables {
  std::vector<PerturbedItem> items;
  int forms = 0;  ///< A bit for each bonded form that occurs.
  bonded::GroupPairEntries groups_14{"14"}, groups_nonbonded{"SR"};
};

/// It claims the items' ledger entries.
ListedTables make_listed_tables(const System& system, const RunParams& params, Ledger& ledger);

}  // namespace octomd::alchemy
