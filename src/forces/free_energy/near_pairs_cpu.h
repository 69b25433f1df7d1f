#pragma once

#include <span>
#include <vector>

#include "domain/domain.h"

namespace octomd::alchemy {

struct NearPair {
  int slot, source;
  Vec3f apart;  ///< From the source to the slot's atom.
};

/// Appends the pairs within `cutoff` of an atom in the super-cluster that starts at `first_slot` and one of `sources`.
void find_near_pairs(const Float4* positions, const int* atom_of_slot, int first_slot, std::span<const Float4> sources,
                     const DeviceBox& box, float cutoff, std::vector<NearPair>& pairs);

}  // namespace octomd::alchemy
