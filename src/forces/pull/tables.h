#pragma once

#include <vector>

#include "forces/pull/layout.h"
#include "forces/pull/settings.h"
#include "model/formula.h"

namespace octomd {

/// The groups and coordinates of a run, as the kernels take them.
class PullTables {
 public:
  PullTables(const System& system, const RunParams& params);

  /// The state's previous centres. A group that has none is imaged next to its reference atom.
  std::vector<double> first_centres(const PullParams& pull, const State& state) const;

  std::vector<PullAtom> atoms;
  std::vector<DevicePullGroup> groups;
  std::vector<DevicePullCoordinate> coordinates;
  std::vector<FormulaNode> nodes;
  std::vector<PullChunk> group_chunks, member_chunks, cylinder_chunks, constrained_chunks;

 private:
  void add_group(const PullParams& pull, const std::vector<double>& masses);
  void add_coordinate(const PullCoordinate& coordinate, const PullParams& pull);
};

}  // namespace octomd
