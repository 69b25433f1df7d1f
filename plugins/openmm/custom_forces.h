#pragma once

#include "openmm/internal/ContextImpl.h"
#include "part.h"

// Each force's Part: tuned terms if it has their form, and else a formula. There is none if it needs more than that.
namespace octomd_openmm {

std::optional<Part> translate(const OpenMM::CustomExternalForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomBondForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomAngleForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomTorsionForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomCompoundBondForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomCentroidBondForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context);

/// The particles that a force depends on, in order. For some kinds of force that is all of them.
std::vector<int> particles_of(const OpenMM::Force& force, const OpenMM::System& system);

}  // namespace octomd_openmm
