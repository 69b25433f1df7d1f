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

/// Gives every rank the first one's settings.
void agree_on(MeshSettings& mesh, const Peers& peers);

/// Lines for the log.
std::string describe_pair_kernel(std::optional<TileShape> tiles);
std::vector<std::string> describe_list(const ListSettings& list);
std::vector<std::string> describe_tuning(const Tuning& tuning, const RunParams& params);

}  // namespace octomd
