#include "custom_forces.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>
#include <numeric>
#include <set>

#include "lepton/CustomFunction.h"
#include "lepton/ExpressionProgram.h"
#include "lepton/Operation.h"
#include "lepton/ParsedExpression.h"
#include "lepton/Parser.h"
#include "nonbonded.h"
#include "openmm/internal/CustomNonbondedForceImpl.h"
#include "openmm/reference/ReferenceTabulatedFunction.h"
#include "standard_forces.h"

namespace octomd_openmm {
namespace {

using Variables = std::map<std::string, double>;
using Values = std::vector<double>;
constexpr double agreement = 1e-9;

/// One with a kink or a jump could agree with a form at every sample, and differ between them.
bool is_smooth(const Lepton::ExpressionProgram& program) {
  using Id = Lepton::Operation::Id;
  const std::set<Id> rough{Id::STEP, Id::DELTA, Id::MIN, Id::MAX, Id::ABS, Id::FLOOR, Id::CEIL, Id::SELECT};
  for (int k = 0; k < program.getNumOperations(); ++k) {
    if (rough.contains(program.getOperation(k).getId())) return false;
  }
  return true;
}

/// Gives c6 and c12.
std::optional<Values> fit_lennard_jones(const Lepton::ExpressionProgram& program, Variables& variables) {
  const auto energy = [&](double r) {
    variables["r"] = r;
    return program.evaluate(variables);
  };
  // At r = 1 and 1/2, the energy is c12 - c6 and 4096 c12 - 64 c6.
  const double c12 = (energy(0.5) - 64 * energy(1)) / 4032, c6 = c12 - energy(1);
  for (int sample = 0; sample < 16; ++sample) {
    const double r = 0.05 * std::pow(1.35, sample), power = std::pow(r, -6);
    const double scale = (std::abs(c12) * power + std::abs(c6)) * power;
    if (!(std::abs(energy(r) - (c12 * power - c6) * power) <= agreement * scale)) return std::nullopt;
  }
  return Values{c6, c12};
}

/// Gives the angle of the minimum in degrees, and the force constant. The minimum is 0 or one of the parameters.
std::optional<Values> fit_improper(const Lepton::ExpressionProgram& program, Variables& variables, Values minima) {
  constexpr double turn = 2 * std::numbers::pi;
  const auto energy = [&](double angle) {
    variables["theta"] = std::remainder(angle, turn);
    return program.evaluate(variables);
  };
  minima.push_back(0);
  for (const double minimum : minima) {
    const double stiffness = 2 * energy(minimum + 1);
    const auto agrees = [&](int sample) {
      const double angle = (sample + 0.5) * turn / 360, excess = std::remainder(angle - minimum, turn);
      // Expressions write pi with as few as seven digits.
      return std::abs(energy(angle) - stiffness / 2 * excess * excess) <= 1e-5 * std::abs(stiffness);
    };
    int sample = 0;
    while (sample < 360 && agrees(sample)) ++sample;
    if (sample == 360) return Values{degrees(std::remainder(minimum, turn)), stiffness};
  }
  return std::nullopt;
}

/// `fit` is asked once for each distinct set of parameters.
template <typename Read, typename Fit>
std::optional<Part> fit_terms(const char* kind, int count, const std::vector<std::string>& names, Read read, Fit fit) {
  Part part;
  std::map<Values, std::optional<Values>> fits;
  for (int k = 0; k < count; ++k) {
    Values values;
    const std::vector<int> atoms = read(k, values);
    const auto [entry, is_new] = fits.try_emplace(values);
    if (is_new) {
      Variables variables;
      for (std::size_t n = 0; n < names.size(); ++n) variables[names[n]] = values[n];
      entry->second = fit(variables, values);
    }
    const std::optional<Values>& parameters = entry->second;
    if (!parameters) return std::nullopt;
    part.terms.push_back({kind, atoms, *parameters});
  }
  return part;
}

bool has_pairs_of(const OpenMM::CustomNonbondedForce& force, const OpenMM::NonbondedForce& standard) {
  using Method = OpenMM::NonbondedForce::NonbondedMethod;
  const Method method = standard.getNonbondedMethod();
  if (method == Method::LJPME || std::min<int>(method, Method::CutoffPeriodic) != force.getNonbondedMethod())
    return false;
  const auto reach = [](const auto& pairs) {
    return std::pair(pairs.getCutoffDistance(), pairs.getUseSwitchingFunction() ? pairs.getSwitchingDistance() : -1);
  };
  if (method != Method::NoCutoff && reach(force) != reach(standard)) return false;
  std::set<std::pair<int, int>> own, others;
  int i = 0, j = 0;
  for (int k = 0; k < force.getNumExclusions(); ++k) {
    force.getExclusionParticles(k, i, j);
    own.insert(std::minmax(i, j));
  }
  for (int k = 0; k < standard.getNumExceptions(); ++k) {
    double unused = 0;
    standard.getExceptionParameters(k, i, j, unused, unused, unused);
    others.insert(std::minmax(i, j));
  }
  return own == others;
}

Lepton::ExpressionProgram program_with_tables(const OpenMM::CustomNonbondedForce& force) {
  std::vector<std::unique_ptr<Lepton::CustomFunction>> tables;
  std::map<std::string, Lepton::CustomFunction*> names;
  for (int k = 0; k < force.getNumTabulatedFunctions(); ++k) {
    tables.emplace_back(OpenMM::createReferenceTabulatedFunction(force.getTabulatedFunction(k)));
    names[force.getTabulatedFunctionName(k)] = tables.back().get();
  }
  return Lepton::Parser::parse(force.getEnergyFunction(), names).createProgram();
}

double long_range_correction(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context) {
  if (!force.getUseLongRangeCorrection() || !force.usesPeriodicBoundaryConditions()) return 0;
  using Impl = OpenMM::CustomNonbondedForceImpl;
  OpenMM::ThreadPool threads(1);
  Impl::LongRangeCorrectionData data = Impl::prepareLongRangeCorrection(force, 1);
  double coefficient = 0;
  Values derivatives;
  Impl::calcLongRangeCorrection(force, data, context.getOwner(), coefficient, derivatives, threads);
  return coefficient;
}

}  // namespace

std::optional<Part> translate(const OpenMM::CustomBondForce& force, OpenMM::ContextImpl& /*context*/) {
  const Lepton::ExpressionProgram program = Lepton::Parser::parse(force.getEnergyFunction()).createProgram();
  if (force.getNumGlobalParameters() > 0 || !is_smooth(program)) return std::nullopt;
  std::vector<std::string> names(force.getNumPerBondParameters());
  for (int k = 0; std::string & name : names) name = force.getPerBondParameterName(k++);
  const auto read = [&](int k, Values& values) {
    std::vector<int> atoms(2);
    force.getBondParameters(k, atoms[0], atoms[1], values);
    return atoms;
  };
  return fit_terms("pair-with-charges", force.getNumBonds(), names, read, [&](Variables& variables, const Values&) {
    std::optional<Values> parameters = fit_lennard_jones(program, variables);
    if (parameters) parameters->resize(5);
    return parameters;
  });
}

std::optional<Part> translate(const OpenMM::CustomTorsionForce& force, OpenMM::ContextImpl& /*context*/) {
  if (force.getNumGlobalParameters() > 0) return std::nullopt;
  const Lepton::ExpressionProgram program = Lepton::Parser::parse(force.getEnergyFunction()).createProgram();
  std::vector<std::string> names(force.getNumPerTorsionParameters());
  for (int k = 0; std::string & name : names) name = force.getPerTorsionParameterName(k++);
  const auto read = [&](int k, Values& values) {
    std::vector<int> atoms(4);
    force.getTorsionParameters(k, atoms[0], atoms[1], atoms[2], atoms[3], values);
    return atoms;
  };
  return fit_terms(
      "improper-dihedral", force.getNumTorsions(), names, read,
      [&](Variables& variables, const Values& values) { return fit_improper(program, variables, values); });
}

std::optional<Part> translate(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context) {
  const OpenMM::NonbondedForce* standard = find_nonbonded(context.getSystem());
  if (standard == nullptr || force.getNumGlobalParameters() > 0 || force.getNumInteractionGroups() > 0 ||
      force.getNumComputedValues() > 0 || !has_pairs_of(force, *standard)) {
    return std::nullopt;
  }
  const Lepton::ExpressionProgram program = program_with_tables(force);
  PairTable table;
  std::map<Values, int> classes;
  for (int particle = 0; particle < force.getNumParticles(); ++particle) {
    Values values;
    force.getParticleParameters(particle, values);
    table.class_of_particle.push_back(classes.try_emplace(values, classes.size()).first->second);
  }
  constexpr std::size_t most_classes = 512;
  if (!is_smooth(program) || classes.size() > most_classes) return std::nullopt;

  table.class_count = static_cast<int>(classes.size());
  table.c6.resize(classes.size() * classes.size());
  table.c12.resize(table.c6.size());
  Variables variables;
  for (const auto& [first, i] : classes) {
    for (const auto& [second, j] : classes) {
      if (j > i) continue;
      for (int k = 0; k < force.getNumPerParticleParameters(); ++k) {
        variables[force.getPerParticleParameterName(k) + "1"] = first[k];
        variables[force.getPerParticleParameterName(k) + "2"] = second[k];
      }
      const std::optional<Values> fit = fit_lennard_jones(program, variables);
      if (!fit) return std::nullopt;
      for (const int entry : {i * table.class_count + j, j * table.class_count + i}) {
        table.c6[entry] = (*fit)[0];
        table.c12[entry] = (*fit)[1];
      }
    }
  }
  return Part{.pairs = std::move(table), .energy_times_volume = long_range_correction(force, context)};
}

std::vector<int> particles_of(const OpenMM::Force& force, const OpenMM::System& system) {
  std::set<int> found;
  std::vector<int> p(4);
  Values unused;
  if (const auto* external = dynamic_cast<const OpenMM::CustomExternalForce*>(&force)) {
    for (int k = 0; k < external->getNumParticles(); ++k) {
      external->getParticleParameters(k, p[0], unused);
      found.insert(p[0]);
    }
  } else if (const auto* bonds = dynamic_cast<const OpenMM::CustomBondForce*>(&force)) {
    for (int k = 0; k < bonds->getNumBonds(); ++k) {
      bonds->getBondParameters(k, p[0], p[1], unused);
      found.insert({p[0], p[1]});
    }
  } else if (const auto* angles = dynamic_cast<const OpenMM::CustomAngleForce*>(&force)) {
    for (int k = 0; k < angles->getNumAngles(); ++k) {
      angles->getAngleParameters(k, p[0], p[1], p[2], unused);
      found.insert({p[0], p[1], p[2]});
    }
  } else if (const auto* torsions = dynamic_cast<const OpenMM::CustomTorsionForce*>(&force)) {
    for (int k = 0; k < torsions->getNumTorsions(); ++k) {
      torsions->getTorsionParameters(k, p[0], p[1], p[2], p[3], unused);
      found.insert(p.begin(), p.end());
    }
  } else if (const auto* compound = dynamic_cast<const OpenMM::CustomCompoundBondForce*>(&force)) {
    for (int k = 0; k < compound->getNumBonds(); ++k) {
      compound->getBondParameters(k, p, unused);
      found.insert(p.begin(), p.end());
    }
  } else if (const auto* centroid = dynamic_cast<const OpenMM::CustomCentroidBondForce*>(&force)) {
    for (int k = 0; k < centroid->getNumGroups(); ++k) {
      centroid->getGroupParameters(k, p, unused);
      found.insert(p.begin(), p.end());
    }
  } else {
    p.resize(system.getNumParticles());
    std::iota(p.begin(), p.end(), 0);
    return p;
  }
  return {found.begin(), found.end()};
}

}  // namespace octomd_openmm
