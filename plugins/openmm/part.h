#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "OpenMM.h"

namespace octomd_openmm {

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

/// What one of the system's forces asks of octomd.
struct Part {
  std::vector<Term> terms;  ///< The parameter of a "cmap" counts in `cmaps`.
  std::vector<Cmap> cmaps;
  std::optional<PairTable> pairs;
  double energy_times_volume = 0;  ///< Of the long-range correction.
};

/// A force with no Part is computed on the host, by the kernel of the Reference platform.
struct ForceEntry {
  std::string name;
  int group = 0;
  bool is_periodic = false;
  std::optional<Part> part;
  std::vector<int> atoms;           ///< Those that `compute` reads and pushes.
  std::function<double()> compute;  ///< Adds to the host's forces, and returns the energy.
};

inline bool is_among(int group, int groups) { return (static_cast<unsigned>(groups) >> group & 1U) != 0; }

}  // namespace octomd_openmm
