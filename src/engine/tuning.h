#pragma once

#include <optional>
#include <string>
#include <vector>

#include "forces/nonbonded/far_choice.h"
#include "forces/pme/mesh_choice.h"
#include "model/state.h"
#include "pairs/list_settings.h"
#include "transport/peers.h"

namespace octomd {

/// The choices whose best answer depends on the device. None of them costs accuracy.
struct Preferences {
  std::optional<TileShape> tiles;
  bool shorter_cutoff = false;  ///< The Coulomb cut-off may be shorter than the input's.
  bool far_entries = false;
  double list_cost = 1;  ///< A factor on the estimated cost of searching and pruning.
};

/// What changes the speed within the accuracy that the input asks for.
struct Tuning {
  MeshChoice mesh;
  ListSettings list;
  FarChoice far;
};

/// The input's own mesh, and a list without a buffer: for configurations that each get a search.
Tuning single_point_tuning(const RunParams& params, std::optional<TileShape> tiles);

/// All but the list. `sample` has the atoms on which errors are measured.
Tuning tune_forces(Device& device, const System& system, const RunParams& params, const State& sample, bool tune_pme,
                   const Preferences& preferences);

/// Gives every rank the first one's settings.
void agree_on(MeshSettings& mesh, const Peers& peers);

/// Lines for the log.
std::string describe_pair_kernel(std::optional<TileShape> tiles);
std::vector<std::string> describe_list(const ListSettings& list);
std::vector<std::string> describe_tuning(const Tuning& tuning, const RunParams& params);

}  // namespace octomd
