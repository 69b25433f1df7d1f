#pragma once

#include "openmm/internal/ContextImpl.h"
#include "part.h"

// Each force's Part, or none if octomd has no term of its form.
namespace octomd_openmm {

std::optional<Part> translate(const OpenMM::HarmonicBondForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::HarmonicAngleForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::PeriodicTorsionForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::RBTorsionForce& force, OpenMM::ContextImpl& context);
std::optional<Part> translate(const OpenMM::CMAPTorsionForce& force, OpenMM::ContextImpl& context);

/// The constraints and the virtual sites. Throws if a site is of a kind that octomd lacks.
std::vector<Term> rigid_terms(const OpenMM::System& system);

double degrees(double radians);

}  // namespace octomd_openmm
