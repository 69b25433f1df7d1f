#include "dynamics/atom_tags.h"

#include <algorithm>

namespace octomd {

std::vector<int> atom_tags(const System& system, const RunParams& params) {
  std::vector<int> frozen(tag_group_mask + 1);
  for (std::size_t group = 0; group < params.frozen_axes.size(); ++group) {
    for (int axis = 0; axis < 3; ++axis) frozen[group] |= params.frozen_axes[group][axis] ? tag_frozen_x << axis : 0;
  }
  std::vector<int> tags(system.atom_count());
  for (AtomId atom = 0; atom < std::ssize(tags); ++atom) {
    tags[atom] = system.groups(GroupKind::temperature).of(atom) |
                 system.groups(GroupKind::acceleration).of(atom) << tag_acceleration_shift |
                 frozen[system.groups(GroupKind::freeze).of(atom)];
  }
  return tags;
}

bool has_frozen_atoms(const RunParams& params) {
  return std::ranges::any_of(params.frozen_axes, [](const auto& axes) { return axes[0] || axes[1] || axes[2]; });
}

}  // namespace octomd
