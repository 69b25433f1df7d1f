#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "OpenMM.h"
#include "octomd/octomd.hpp"

namespace octomd_openmm {

using Pair = std::pair<int, int>;

/// An interaction, constraint or virtual site, as octomd_system_add takes it.
struct Term {
  const char* kind;
  std::vector<int> atoms;
  std::vector<double> parameters;
};

struct Cmap {
  int size = 0;
  std::vector<double> energies;
};

/// Lennard-Jones terms between classes of particles.
struct PairTable {
  std::vector<int> class_of_particle;
  int class_count = 0;
  std::vector<double> c6, c12;
};

/// A custom force as arithmetic, as octomd_system_add_formula or octomd_system_add_pair_formula takes it.
struct Formula {
  std::vector<octomd_node> nodes;  ///< The index of a "global" counts in `globals`.
  std::vector<std::string> globals;
  std::vector<double> table, parameters;
  int parameters_each = 0;

  std::vector<int> atoms;
  int atoms_each = 0;      ///< 0 for pairs.
  std::vector<Pair> arms;  ///< The places in a row of atoms between which the nearest image is taken.
  /// Whether it needs coordinates as such. Each row of parameters must then go on with a position near each atom.
  bool has_anchors = false;

  std::vector<std::pair<std::vector<int>, std::vector<int>>> pair_sets;
  std::vector<int> exclusions;
  double cutoff = 0;
};

/// What one of the system's forces asks of octomd.
struct Part {
  std::vector<Term> terms;  ///< The parameter of a "cmap" counts in `cmaps`.
  std::vector<Cmap> cmaps;
  std::optional<PairTable> pairs;
  std::optional<Formula> formula;
  std::function<double()> energy_times_volume;  ///< Of the long-range correction, if there is one.
};

/// A force with no Part is computed on the host, by the kernel of the Reference platform.
struct ForceEntry {
  std::string name;
  int group = 0;
  bool is_periodic = false, has_derivatives = false;
  std::optional<Part> part;
  std::vector<int> atoms;           ///< Those that `compute` reads and pushes.
  std::function<double()> compute;  ///< Adds to the host's forces, and returns the energy.
};

template <typename... Kinds, typename Object>
bool is_one_of(const Object& object) {
  return (... || (dynamic_cast<const Kinds*>(&object) != nullptr));
}

inline bool is_among(int group, int groups) { return (static_cast<unsigned>(groups) >> group & 1U) != 0; }

}  // namespace octomd_openmm
