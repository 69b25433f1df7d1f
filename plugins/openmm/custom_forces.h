#pragma once

#include "openmm/internal/ContextImpl.h"
#include "part.h"

// A custom force has a Part if its values are those of one of octomd's terms, however its expression is spelt.
namespace octomd_openmm {

/// Lennard-Jones pairs.
std::optional<Part> translate(const OpenMM::CustomBondForce& force, OpenMM::ContextImpl& context);
/// Harmonic impropers.
std::optional<Part> translate(const OpenMM::CustomTorsionForce& force, OpenMM::ContextImpl& context);
/// Lennard-Jones terms with the cut-off, the switch and the exclusions of the NonbondedForce.
std::optional<Part> translate(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context);
inline std::optional<Part> translate(const OpenMM::Force& /*force*/, OpenMM::ContextImpl& /*context*/) { return {}; }

/// The particles that a force depends on, in order. For some kinds of force that is all of them.
std::vector<int> particles_of(const OpenMM::Force& force, const OpenMM::System& system);

}  // namespace octomd_openmm
