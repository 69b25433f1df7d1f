#pragma once

#include <cstdint>
#include <vector>

#include "model/topology.h"

// What follows from a topology's bonds.
namespace octomd {

enum class ConstrainedBonds : std::uint8_t { none, to_hydrogen, all };

/// The topology's own exclusions, and all pairs that at most `bonds` chemical bonds join.
std::vector<std::vector<int>> derive_exclusions(const Topology& topology, int bonds);

/// A hydrogen is a particle whose name starts with H, after any digits.
void constrain_bonds(std::vector<Topology::Term>& terms, const std::vector<Atom>& atoms, ConstrainedBonds which);

/// Replaces each triangle of constraints that has the shape and the masses of a water. LINCS is poor at triangles.
void settle_waters(std::vector<Topology::Term>& terms, const std::vector<Atom>& atoms);

}  // namespace octomd
