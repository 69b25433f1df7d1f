#pragma once

#include <vector>

#include "device/buffer.h"
#include "domain/domain.h"
#include "forces/bonded/group_pair_entries.h"
#include "forces/bonded/runs.h"
#include "forces/bonded/tiles.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd::bonded {

/// The items of consecutive copies of a molecule.
struct Series {
  std::vector<Item> items;  ///< Of the first copy, in the order of their pivots: a middle atom, or else the first.
  int copies = 1, atoms_per_copy = 0;
  AtomId first_atom = 0;
  std::vector<int> item_starts;  ///< For each atom of a copy as the pivot, and then the end.
  int anchors_per_copy = 0;      ///< Each item of one atom has a parameter set of its own, with its reference position.
};

/// All that the bonded kernels need of the topology. Ledger entries are -1 where there is none.
struct Tables {
  std::vector<Series> series;
  std::vector<Parameters> parameters;
  std::vector<Accounts> accounts;  ///< For each parameter set.
  std::vector<Int2> restraint_pairs;
  int forms = 0;      ///< A bit for each form that occurs.
  int harmonics = 0;  ///< The highest in any Fourier series.
  int violation_entry = -1;
  GroupPairEntries groups_14{"14"}, groups_nonbonded{"SR"};
};

/// Merges the interactions that share their atoms, and claims their ledger entries.
Tables make_tables(const System& system, const RunParams& params, TimeScale scale, Ledger& ledger);

struct PackedItems {
  Tiles tiles;
  Runs runs;
};

/// Cuts the items into tiles, or into runs if their form has a bit in `forms_in_runs`. It takes those
/// whose pivot the rank owns, and asks for their other atoms.
PackedItems pack_items(const Tables& tables, Domain& domain, int forms_in_runs);

}  // namespace octomd::bonded
