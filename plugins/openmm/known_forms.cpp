#include "known_forms.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numbers>
#include <set>

#include "lepton/CustomFunction.h"
#include "lepton/ExpressionProgram.h"
#include "lepton/Operation.h"
#include "lepton/ParsedExpression.h"
#include "lepton/Parser.h"
#include "nonbonded.h"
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

/// `fit` is asked once for each distinct row of parameters.
template <typename Fit>
std::optional<Part> fit_terms(const char* kind, const CustomTerms& terms, Fit fit) {
  Part part;
  std::map<Values, std::optional<Values>> fits;
  for (const auto& [atoms, values] : terms.rows) {
    const auto [entry, is_new] = fits.try_emplace(values);
    if (is_new) {
      Variables variables;
      for (std::size_t n = 0; n < values.size(); ++n) variables[terms.names[n]] = values[n];
      entry->second = fit(variables, values);
    }
    if (!entry->second) return std::nullopt;
    part.terms.push_back({kind, atoms, *entry->second});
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

}  // namespace

Lepton::ExpressionProgram program_with_tables(const OpenMM::CustomNonbondedForce& force) {
  std::vector<std::unique_ptr<Lepton::CustomFunction>> tables;
  std::map<std::string, Lepton::CustomFunction*> names;
  for (int k = 0; k < force.getNumTabulatedFunctions(); ++k) {
    tables.emplace_back(OpenMM::createReferenceTabulatedFunction(force.getTabulatedFunction(k)));
    names[force.getTabulatedFunctionName(k)] = tables.back().get();
  }
  return Lepton::Parser::parse(force.getEnergyFunction(), names).createProgram();
}

std::optional<Part> as_lennard_jones_pairs(const std::string& expression, const CustomTerms& terms) {
  const Lepton::ExpressionProgram program = Lepton::Parser::parse(expression).createProgram();
  if (!is_smooth(program)) return std::nullopt;
  return fit_terms("pair-with-charges", terms, [&](Variables& variables, const Values& /*values*/) {
    std::optional<Values> parameters = fit_lennard_jones(program, variables);
    if (parameters) parameters->resize(5);
    return parameters;
  });
}

std::optional<Part> as_impropers(const std::string& expression, const CustomTerms& terms) {
  const Lepton::ExpressionProgram program = Lepton::Parser::parse(expression).createProgram();
  return fit_terms("improper-dihedral", terms, [&](Variables& variables, const Values& values) {
    return fit_improper(program, variables, values);
  });
}

std::optional<Part> as_lennard_jones_table(const OpenMM::CustomNonbondedForce& force, const OpenMM::System& system) {
  const OpenMM::NonbondedForce* standard = find_nonbonded(system);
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
  return Part{.pairs = std::move(table)};
}

}  // namespace octomd_openmm
