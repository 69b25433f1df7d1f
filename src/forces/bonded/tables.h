#pragma once

#include <vector>

#include "device/buffer.h"
#include "domain/ledger.h"
#include "forces/bonded/group_pair_entries.h"
#include "forces/bonded/runs.h"
#include "forces/bonded/tiles.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd::bonded {

/// All that the bonded kernel reads of the topology. Ledger entries are -1 where there is none.
struct Tables {
  Tiles tiles;
  Runs runs;
  std::vector<Parameters> parameters;
  std::vector<Accounts> accounts;  ///< For each parameter set.
  std::vector<Int2> restraint_pairs;
  int forms = 0;      ///< A bit for each form that occurs.
  int harmonics = 0;  ///< The highest in any Fourier series.
  int violation_entry = -1;
  GroupPairEntries groups_14{"14"}, groups_nonbonded{"SR"};
};

/// Merges the interactions that share their atoms, claims their ledger entries, and cuts them into tiles.
/// Those whose form has a bit in `forms_in_runs` go into runs instead.
Tables make_tables(const System& system, const RunParams& params, TimeScale scale, Ledger& ledger, int forms_in_runs);

}  // namespace octomd::bonded
