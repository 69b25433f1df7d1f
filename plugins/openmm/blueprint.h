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
  /// Whether octomd has a box. The non-bonded forces decide, and another that needs one then stays on the host.
  bool has_box = false;

  /// The global parameters whose values are built into terms.
  Parameters own_parameters(const Parameters& all) const;
};

/// Some force groups as a system of octomd.
struct Assembly {
  octomd::System system;
  octomd::Options options;
  double constant_energy = 0;
  std::vector<std::function<double()>> energies_times_volume;
  std::vector<std::string> globals;  ///< The parameters that are `formula-globals`.
  std::vector<int> anchored;         ///< Formulas know these particles' images only near where they are now.
  std::vector<Pair> arms;            ///< octomd takes their nearest image, and OpenMM takes them as they are.
  std::vector<Pair> field_pairs;     ///< They must stay within the cut-off of the reaction field.
};

/// A list of parameters as an option's value.
std::string written_values(const std::vector<std::string>& names, const Parameters& parameters);

/// Unless it `is_to_move`, it has no constraints, and its virtual sites are plain particles.
Assembly assemble(const Blueprint& blueprint, int groups, const Parameters& parameters,
                  const std::vector<OpenMM::Vec3>& positions, bool is_to_move);

}  // namespace octomd_openmm
