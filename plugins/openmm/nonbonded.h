#pragma once

#include <map>
#include <string>
#include <utility>

#include "octomd/octomd.hpp"
#include "part.h"

namespace octomd_openmm {

using Parameters = std::map<std::string, double>;

/// Null if there is none.
const OpenMM::NonbondedForce* find_nonbonded(const OpenMM::System& system);

/// A number as an option's value, with all of its digits.
std::string written(double value);

/// A NonbondedForce at some values of the global parameters.
struct NonbondedPart : Part {
  std::vector<double> charges;
  double fudge_qq = 1;
  double constant_energy = 0;
  std::vector<Pair> charged_exclusions;
};

NonbondedPart translate_nonbonded(const OpenMM::NonbondedForce& force, const OpenMM::System& system,
                                  const Parameters& parameters);

std::vector<Pair> exclusions_of(const OpenMM::NonbondedForce& force);

/// The .mdp options for its method. Without `has_own_terms`, they only serve the tables of custom forces.
octomd::Options nonbonded_options(const OpenMM::NonbondedForce& force, const OpenMM::System& system,
                                  bool has_own_terms);

bool has_reaction_field(const OpenMM::NonbondedForce& force);

}  // namespace octomd_openmm
