#pragma once

#include <deque>
#include <memory>

#include "nonbonded.h"

namespace octomd_openmm {

/// A copy of all that octomd's systems are built from. It changes only when the Context is told to.
struct Blueprint {
  const OpenMM::System* system = nullptr;
  std::vector<double> masses;
  std::vector<Term> rigid_terms;
  std::deque<ForceEntry> forces;
  std::unique_ptr<OpenMM::NonbondedForce> nonbonded;
  /// Whether octomd has a box. The NonbondedForce decides, and another force that needs one then stays on the host.
  bool has_box = false;

  /// The global parameters that the terms depend on.
  Parameters own_parameters(const Parameters& all) const;
};

/// Some force groups as a system of octomd.
struct Assembly {
  octomd::System system;
  octomd::Options options;
  double constant_energy = 0, energy_times_volume = 0;
  std::vector<Pair> arms;         ///< octomd takes their nearest image, and OpenMM takes them as they are.
  std::vector<Pair> field_pairs;  ///< They must stay within the cut-off of the reaction field.
};

/// Unless it `is_to_move`, it has no constraints, and its virtual sites are plain particles.
Assembly assemble(const Blueprint& blueprint, int groups, const Parameters& parameters, bool is_to_move);

}  // namespace octomd_openmm
