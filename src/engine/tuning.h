#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/peers.h"
#include "forces/pme/mesh_choice.h"
#include "model/state.h"
#include "pairs/list_settings.h"

namespace octomd {

/// What changes the speed within the accuracy that the input asks for.
struct Tuning {
  MeshChoice mesh;
  ListSettings list;
};

/// The input's own mesh, and a list without a buffer: for configurations that each get a search.
Tuning single_point_tuning(const RunParams& params, std::optional<TileShape> tiles);

/// A simulation's share of a device that several fill together.
int own_compute_units(const Device& device);

/// The input's list if its radius is fixed, and otherwise the cheapest that keeps its tolerances.
ListSettings choose_list(const Device& device, int ranks, const System& system, const RunParams& params,
                         const State& state, const Splitting& splitting, std::optional<int> search_interval,
                         std::optional<TileShape> tiles);

/// Gives every rank the first one's settings.
void agree_on(Tuning& tuning, const Peers& peers);

/// Lines for the log.
std::string describe_pair_kernel(std::optional<TileShape> tiles);
std::vector<std::string> describe_tuning(const Tuning& tuning, const RunParams& params);

}  // namespace octomd
