#include "nonbonded.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "openmm/internal/NonbondedForceImpl.h"
#include "openmm/reference/SimTKOpenMMRealType.h"

namespace octomd_openmm {
namespace {

using OpenMM::NonbondedForce;
using OpenMM::NonbondedForceImpl;

/// Of a particle or of an exception.
struct Strengths {
  double charge = 0, sigma = 0, epsilon = 0;

  void add(double weight, const Strengths& offset) {
    charge += weight * offset.charge;
    sigma += weight * offset.sigma;
    epsilon += weight * offset.epsilon;
  }
  double c6() const { return 4 * epsilon * std::pow(sigma, 6); }
  double c12() const { return 4 * epsilon * std::pow(sigma, 12); }
};

std::vector<Strengths> particle_strengths(const NonbondedForce& force, const Parameters& parameters) {
  std::vector<Strengths> all(force.getNumParticles());
  for (int k = 0; Strengths & s : all) force.getParticleParameters(k++, s.charge, s.sigma, s.epsilon);
  for (int k = 0; k < force.getNumParticleParameterOffsets(); ++k) {
    std::string name;
    int index = 0;
    Strengths s;
    force.getParticleParameterOffset(k, name, index, s.charge, s.sigma, s.epsilon);
    all[index].add(parameters.at(name), s);
  }
  return all;
}

std::vector<Strengths> exception_strengths(const NonbondedForce& force, const Parameters& parameters) {
  std::vector<Strengths> all(force.getNumExceptions());
  int index = 0;
  for (int k = 0; Strengths & s : all) force.getExceptionParameters(k++, index, index, s.charge, s.sigma, s.epsilon);
  for (int k = 0; k < force.getNumExceptionParameterOffsets(); ++k) {
    std::string name;
    Strengths s;
    force.getExceptionParameterOffset(k, name, index, s.charge, s.sigma, s.epsilon);
    all[index].add(parameters.at(name), s);
  }
  return all;
}

PairTable lorentz_berthelot_table(const std::vector<Strengths>& particles) {
  PairTable table;
  std::map<std::pair<double, double>, int> places;
  std::vector<Strengths> classes;
  for (const Strengths& particle : particles) {
    const Strengths own = particle.epsilon == 0 ? Strengths{} : particle;
    const auto [place, is_new] = places.try_emplace({own.sigma, own.epsilon}, classes.size());
    if (is_new) classes.push_back(own);
    table.class_of_particle.push_back(place->second);
  }
  constexpr std::size_t most_classes = 4096;
  if (classes.size() > most_classes) {
    throw OpenMM::OpenMMException(
        "octomd does not support a NonbondedForce with over 4096 different pairs of sigma and epsilon");
  }
  table.class_count = static_cast<int>(classes.size());
  for (const Strengths& i : classes) {
    for (const Strengths& j : classes) {
      const Strengths pair{0, (i.sigma + j.sigma) / 2, std::sqrt(i.epsilon * j.epsilon)};
      table.c6.push_back(pair.c6());
      table.c12.push_back(pair.c12());
    }
  }
  return table;
}

/// Pairs that scale their particles' charges by one common factor are the cheaper kind.
void add_exceptions(NonbondedPart& part, const std::vector<Pair>& pairs, const std::vector<Strengths>& exceptions) {
  std::optional<double> factor;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const auto [i, j] = pairs[k];
    const Strengths& s = exceptions[k];
    const double product = part.charges[i] * part.charges[j];
    if (product != 0) part.charged_exclusions.push_back(pairs[k]);
    if (s.charge == 0 && s.epsilon == 0) continue;
    if (!factor && product != 0 && s.charge != 0) factor = s.charge / product;
    const bool is_scaled = factor && std::abs(s.charge - *factor * product) <= 1e-7 * std::abs(s.charge);
    part.terms.push_back(is_scaled ? Term{"pair", {i, j}, {s.c6(), s.c12()}}
                                   : Term{"pair-with-charges", {i, j}, {s.c6(), s.c12(), s.charge, 1, 1}});
  }
  part.fudge_qq = factor.value_or(1);
}

/// In octomd, as in GROMACS, the field's k r^2 - c also acts on excluded pairs, and on each charge itself.
void cancel_field_of_exclusions(NonbondedPart& part, const NonbondedForce& force) {
  const double cutoff = force.getCutoffDistance(), dielectric = force.getReactionFieldDielectric();
  const double contrast = (dielectric - 1) / (2 * dielectric + 1);
  const double k = ONE_4PI_EPS0 * contrast / std::pow(cutoff, 3), c = ONE_4PI_EPS0 * (1 + contrast) / cutoff;
  for (const double charge : part.charges) part.constant_energy += c * charge * charge / 2;
  for (const auto& [i, j] : part.charged_exclusions) {
    const double product = part.charges[i] * part.charges[j];
    part.constant_energy += c * product;
    part.terms.push_back({"harmonic-potential", {i, j}, {0, -2 * k * product}});
  }
}

/// Returns the splitting parameter times the cut-off, and lowers `spacing` to that of OpenMM's grid.
double fit_mesh(const NonbondedForce& force, const OpenMM::System& system, bool is_for_lj, double& spacing) {
  double alpha = 0;
  std::array<int, 3> points{};
  NonbondedForceImpl::calcPMEParameters(system, force, alpha, points[0], points[1], points[2], is_for_lj);
  std::array<OpenMM::Vec3, 3> box;
  system.getDefaultPeriodicBoxVectors(box[0], box[1], box[2]);
  for (int axis = 0; axis < 3; ++axis) spacing = std::min(spacing, (1 + 1e-9) * box[axis][axis] / points[axis]);
  return alpha * force.getCutoffDistance();
}

}  // namespace

const NonbondedForce* find_nonbonded(const OpenMM::System& system) {
  for (int k = 0; k < system.getNumForces(); ++k) {
    if (const auto* force = dynamic_cast<const NonbondedForce*>(&system.getForce(k))) return force;
  }
  return nullptr;
}

std::string written(double value) {
  std::ostringstream digits;
  digits.imbue(std::locale::classic());
  digits.precision(17);
  digits << value;
  return digits.str();
}

bool has_reaction_field(const NonbondedForce& force) {
  const NonbondedForce::NonbondedMethod method = force.getNonbondedMethod();
  return method == NonbondedForce::CutoffNonPeriodic || method == NonbondedForce::CutoffPeriodic;
}

std::vector<Pair> exclusions_of(const NonbondedForce& force) {
  std::vector<Pair> pairs(force.getNumExceptions());
  double unused = 0;
  for (int k = 0; auto& [i, j] : pairs) force.getExceptionParameters(k++, i, j, unused, unused, unused);
  return pairs;
}

NonbondedPart translate_nonbonded(const NonbondedForce& force, const OpenMM::System& system,
                                  const Parameters& parameters) {
  NonbondedPart part;
  const std::vector<Strengths> particles = particle_strengths(force, parameters);
  for (const Strengths& particle : particles) part.charges.push_back(particle.charge);
  part.pairs = lorentz_berthelot_table(particles);
  add_exceptions(part, exclusions_of(force), exception_strengths(force, parameters));
  if (has_reaction_field(force)) cancel_field_of_exclusions(part, force);
  if (force.getUseDispersionCorrection() && force.usesPeriodicBoundaryConditions() &&
      force.getNonbondedMethod() != NonbondedForce::LJPME) {
    part.energy_times_volume = [value = NonbondedForceImpl::calcDispersionCorrection(system, force)] { return value; };
  }
  return part;
}

octomd::Options nonbonded_options(const NonbondedForce& force, const OpenMM::System& system, bool has_own_terms) {
  const NonbondedForce::NonbondedMethod method = force.getNonbondedMethod();
  if (method == NonbondedForce::NoCutoff) return {};
  octomd::Options options{
      {"rcoulomb", written(force.getCutoffDistance())}, {"coulomb-modifier", "None"}, {"vdw-modifier", "None"}};
  if (force.getUseSwitchingFunction() && method != NonbondedForce::LJPME) {
    options["vdw-modifier"] = "Potential-switch";
    options["rvdw-switch"] = written(force.getSwitchingDistance());
  }
  if (!has_own_terms) return options;
  if (has_reaction_field(force)) {
    options["coulombtype"] = "Reaction-Field";
    options["epsilon-rf"] = written(force.getReactionFieldDielectric());
    return options;
  }
  double spacing = HUGE_VAL;
  options["coulombtype"] = "PME";
  options["pme-order"] = method == NonbondedForce::Ewald ? "8" : "5";
  options["ewald-rtol"] = written(std::erfc(fit_mesh(force, system, false, spacing)));
  if (method == NonbondedForce::LJPME) {
    const double square = std::pow(fit_mesh(force, system, true, spacing), 2);
    options["vdwtype"] = "PME";
    options["vdw-modifier"] = "Potential-shift";
    options["ewald-rtol-lj"] = written(std::exp(-square) * (1 + square + square * square / 2));
  }
  options["fourierspacing"] = written(spacing);
  double alpha = 0;
  std::array<int, 3> points{};
  force.getPMEParameters(alpha, points[0], points[1], points[2]);
  for (int axis = 0; axis < 3 && alpha != 0 && method == NonbondedForce::PME; ++axis) {
    options[std::string("fourier-n") + "xyz"[axis]] = std::to_string(points[axis]);
  }
  return options;
}

}  // namespace octomd_openmm
