#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/device.h"
#include "forces/pme/mesh_settings.h"
#include "model/state.h"
#include "pairs/list_settings.h"

namespace octomd {

/// What changes the speed within the accuracy that the input asks for.
struct Tuning {
  MeshSettings mesh;
  ListSettings list;
};

/// The input's own mesh, and a list without a buffer: for configurations that each get a search.
Tuning single_point_tuning(const RunParams& params);

/// The cheapest mesh that is as accurate as the input's.
MeshSettings choose_mesh(const System& system, const RunParams& params, const Box& box);

/// The input's list if its radius is fixed, and otherwise the cheapest that keeps its tolerances.
ListSettings choose_list(const DeviceProperties& device, const System& system, const RunParams& params,
                         const State& state, const Splitting& splitting, std::optional<int> search_interval);

/// Lines for the log.
std::vector<std::string> describe_tuning(const Tuning& tuning, const System& system, const RunParams& params,
                                         const Box& box);

}  // namespace octomd
