#include "standard_forces.h"

#include <array>
#include <cmath>
#include <numbers>

namespace octomd_openmm {
namespace {

using OpenMM::ContextImpl;

Term site_term(int particle, const OpenMM::VirtualSite& site) {
  std::vector<int> atoms{particle};
  for (int k = 0; k < site.getNumParticles(); ++k) atoms.push_back(site.getParticle(k));
  const auto is_one = [](double sum) { return std::abs(sum - 1) < 1e-6; };
  if (const auto* two = dynamic_cast<const OpenMM::TwoParticleAverageSite*>(&site)) {
    if (is_one(two->getWeight(0) + two->getWeight(1))) return {"site-2", atoms, {two->getWeight(1)}};
  }
  if (const auto* three = dynamic_cast<const OpenMM::ThreeParticleAverageSite*>(&site)) {
    const double a = three->getWeight(1), b = three->getWeight(2);
    if (is_one(three->getWeight(0) + a + b)) return {"site-3", atoms, {a, b}};
  }
  if (const auto* out = dynamic_cast<const OpenMM::OutOfPlaneSite*>(&site)) {
    return {"site-3out", atoms, {out->getWeight12(), out->getWeight13(), out->getWeightCross()}};
  }
  if (const auto* local = dynamic_cast<const OpenMM::LocalCoordinatesSite*>(&site); local && atoms.size() <= 5) {
    constexpr std::array kinds{"site-2frame", "site-3frame", "site-4frame"};
    const OpenMM::Vec3 place = local->getLocalPosition();
    Term term{kinds.at(atoms.size() - 3), atoms, {place[0], place[1], place[2]}};
    std::vector<double> origin, x, y;
    local->getOriginWeights(origin);
    local->getXWeights(x);
    local->getYWeights(y);
    for (std::size_t k = 1; k < origin.size(); ++k)
      term.parameters.insert(term.parameters.end(), {origin[k], x[k], y[k]});
    return term;
  }
  throw OpenMM::OpenMMException(
      "octomd does not support the virtual site of particle " + std::to_string(particle) +
      ": it is a SymmetrySite, a LocalCoordinatesSite on over 4 particles, or a mean whose weights do not add up to 1");
}

/// OpenMM's angles start at 0, and its first runs fastest.
Cmap turned_by_half(int size, const std::vector<double>& energies) {
  Cmap map{size};
  for (int phi = 0; phi < size; ++phi) {
    for (int psi = 0; psi < size; ++psi) {
      map.energies.push_back(energies[(phi + size / 2) % size + size * ((psi + size / 2) % size)]);
    }
  }
  return map;
}

}  // namespace

double degrees(double radians) { return radians * 180 / std::numbers::pi; }

std::optional<Part> translate(const OpenMM::HarmonicBondForce& force, ContextImpl& /*context*/) {
  Part part;
  for (int k = 0; k < force.getNumBonds(); ++k) {
    auto& [kind, atoms, values] = part.terms.emplace_back(Term{"bond", {0, 0}, {0, 0}});
    force.getBondParameters(k, atoms[0], atoms[1], values[0], values[1]);
  }
  return part;
}

std::optional<Part> translate(const OpenMM::HarmonicAngleForce& force, ContextImpl& /*context*/) {
  Part part;
  for (int k = 0; k < force.getNumAngles(); ++k) {
    auto& [kind, atoms, values] = part.terms.emplace_back(Term{"angle", {0, 0, 0}, {0, 0}});
    force.getAngleParameters(k, atoms[0], atoms[1], atoms[2], values[0], values[1]);
    values[0] = degrees(values[0]);
  }
  return part;
}

std::optional<Part> translate(const OpenMM::PeriodicTorsionForce& force, ContextImpl& /*context*/) {
  Part part;
  for (int k = 0; k < force.getNumTorsions(); ++k) {
    std::vector<int> atoms(4);
    int multiplicity = 0;
    double phase = 0, height = 0;
    force.getTorsionParameters(k, atoms[0], atoms[1], atoms[2], atoms[3], multiplicity, phase, height);
    part.terms.push_back({"proper-dihedral", atoms, {degrees(phase), height, 1.0 * multiplicity}});
  }
  return part;
}

std::optional<Part> translate(const OpenMM::RBTorsionForce& force, ContextImpl& /*context*/) {
  Part part;
  for (int k = 0; k < force.getNumTorsions(); ++k) {
    auto& [kind, atoms, c] = part.terms.emplace_back(Term{"ryckaert-bellemans", {0, 0, 0, 0}, {0, 0, 0, 0, 0, 0}});
    force.getTorsionParameters(k, atoms[0], atoms[1], atoms[2], atoms[3], c[0], c[1], c[2], c[3], c[4], c[5]);
  }
  return part;
}

std::optional<Part> translate(const OpenMM::CMAPTorsionForce& force, ContextImpl& /*context*/) {
  Part part;
  for (int k = 0; k < force.getNumMaps(); ++k) {
    int size = 0;
    std::vector<double> energies;
    force.getMapParameters(k, size, energies);
    if (size % 2 != 0) return std::nullopt;
    part.cmaps.push_back(turned_by_half(size, energies));
  }
  for (int k = 0; k < force.getNumTorsions(); ++k) {
    std::vector<int> a(5), b(3);
    int map = 0;
    force.getTorsionParameters(k, map, a[0], a[1], a[2], a[3], b[0], b[1], b[2], a[4]);
    if (b != std::vector{a[1], a[2], a[3]}) return std::nullopt;
    part.terms.push_back({"cmap", a, {1.0 * map}});
  }
  return part;
}

std::vector<Term> rigid_terms(const OpenMM::System& system) {
  std::vector<Term> terms;
  for (int k = 0; k < system.getNumConstraints(); ++k) {
    Term term{"constraint", {0, 0}, {0}};
    system.getConstraintParameters(k, term.atoms[0], term.atoms[1], term.parameters[0]);
    if (system.getParticleMass(term.atoms[0]) != 0) terms.push_back(term);
  }
  for (int particle = 0; particle < system.getNumParticles(); ++particle) {
    if (system.isVirtualSite(particle)) terms.push_back(site_term(particle, system.getVirtualSite(particle)));
  }
  return terms;
}

}  // namespace octomd_openmm
