#include "custom_forces.h"

#include <memory>
#include <numeric>
#include <set>

#include "formula_writer.h"
#include "known_forms.h"
#include "long_range_correction.h"

namespace octomd_openmm {
namespace {

using OpenMM::ContextImpl;
using Row = CustomTerms::Row;

template <typename Name, typename Read>
CustomTerms read_terms(int name_count, Name name, int row_count, int atoms_each, Read read) {
  CustomTerms terms{std::vector<std::string>(name_count), std::vector(row_count, Row{std::vector<int>(atoms_each)})};
  for (int k = 0; k < name_count; ++k) terms.names[k] = name(k);
  for (int k = 0; k < row_count; ++k) read(k, terms.rows[k].atoms, terms.rows[k].parameters);
  return terms;
}

CustomTerms terms_of(const OpenMM::CustomCompoundBondForce& force) {
  return read_terms(
      force.getNumPerBondParameters(), [&](int k) { return force.getPerBondParameterName(k); }, force.getNumBonds(), 0,
      [&](int k, auto& atoms, auto& values) { force.getBondParameters(k, atoms, values); });
}

std::vector<int> first_integers(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

template <typename Force>
bool add_tables(FormulaWriter& writer, const Force& force) {
  for (int k = 0; k < force.getNumTabulatedFunctions(); ++k) {
    if (!writer.add_table(force.getTabulatedFunctionName(k), force.getTabulatedFunction(k))) return false;
  }
  return true;
}

std::optional<Part> with_rows(std::optional<Formula> formula, const CustomTerms& terms) {
  if (!formula) return std::nullopt;
  for (const auto& [atoms, values] : terms.rows) {
    formula->atoms.insert(formula->atoms.end(), atoms.begin(), atoms.end());
    formula->parameters.insert(formula->parameters.end(), values.begin(), values.end());
  }
  return Part{.formula = std::move(formula)};
}

/// For a function of the one distance or angle of each term's atoms.
template <typename Force>
std::optional<Part> formula_of_measure(const Force& force, const CustomTerms& terms, const char* name, int atoms_each) {
  FormulaWriter writer(terms.names, atoms_each, force.usesPeriodicBoundaryConditions());
  writer.define(name, writer.measure_atoms(first_integers(atoms_each)));
  const int energy = writer.expression(force.getEnergyFunction());
  return with_rows(std::move(writer).finish(energy), terms);
}

std::optional<Part> pair_formula(const OpenMM::CustomNonbondedForce& force) {
  const CustomTerms terms = read_terms(
      force.getNumPerParticleParameters(), [&](int k) { return force.getPerParticleParameterName(k); },
      force.getNumParticles(), 0,
      [&](int k, auto& /*atoms*/, auto& values) { force.getParticleParameters(k, values); });
  FormulaWriter writer(terms.names, 0, force.usesPeriodicBoundaryConditions());
  if (force.getNumComputedValues() > 0 || !add_tables(writer, force)) return std::nullopt;
  const int r = writer.node("input");
  writer.define("r", r);
  int energy = writer.expression(force.getEnergyFunction());
  const bool has_cutoff = force.getNonbondedMethod() != OpenMM::CustomNonbondedForce::NoCutoff;
  if (has_cutoff && force.getUseSwitchingFunction()) {
    energy = writer.switched(energy, r, force.getSwitchingDistance(), force.getCutoffDistance());
  }
  std::optional<Formula> formula = std::move(writer).finish(energy);
  if (!formula) return std::nullopt;

  formula->cutoff = has_cutoff ? force.getCutoffDistance() : 0;
  for (int k = 0, i = 0, j = 0; k < force.getNumExclusions(); ++k) {
    force.getExclusionParticles(k, i, j);
    formula->exclusions.insert(formula->exclusions.end(), {i, j});
  }
  for (int k = 0; k < force.getNumInteractionGroups(); ++k) {
    std::set<int> first, second;
    force.getInteractionGroupParameters(k, first, second);
    if (first.size() > second.size()) first.swap(second);  // octomd's work-items are the second's.
    formula->pair_sets.emplace_back(std::vector(first.begin(), first.end()), std::vector(second.begin(), second.end()));
  }
  if (formula->pair_sets.empty()) {
    formula->pair_sets.emplace_back(first_integers(force.getNumParticles()), first_integers(force.getNumParticles()));
  }
  return with_rows(std::move(formula), terms);
}

}  // namespace

std::optional<Part> translate(const OpenMM::CustomExternalForce& force, ContextImpl& /*context*/) {
  const CustomTerms terms = read_terms(
      force.getNumPerParticleParameters(), [&](int k) { return force.getPerParticleParameterName(k); },
      force.getNumParticles(), 1, [&](int k, auto& p, auto& values) { force.getParticleParameters(k, p[0], values); });
  FormulaWriter writer(terms.names, 1, force.usesPeriodicBoundaryConditions());
  writer.define_coordinates("", 0);
  const int energy = writer.expression(force.getEnergyFunction());
  return with_rows(std::move(writer).finish(energy), terms);
}

std::optional<Part> translate(const OpenMM::CustomBondForce& force, ContextImpl& /*context*/) {
  const CustomTerms terms = read_terms(
      force.getNumPerBondParameters(), [&](int k) { return force.getPerBondParameterName(k); }, force.getNumBonds(), 2,
      [&](int k, auto& p, auto& values) { force.getBondParameters(k, p[0], p[1], values); });
  if (force.getNumGlobalParameters() == 0) {
    if (auto part = as_lennard_jones_pairs(force.getEnergyFunction(), terms)) return part;
  }
  return formula_of_measure(force, terms, "r", 2);
}

std::optional<Part> translate(const OpenMM::CustomAngleForce& force, ContextImpl& /*context*/) {
  const CustomTerms terms = read_terms(
      force.getNumPerAngleParameters(), [&](int k) { return force.getPerAngleParameterName(k); }, force.getNumAngles(),
      3, [&](int k, auto& p, auto& values) { force.getAngleParameters(k, p[0], p[1], p[2], values); });
  return formula_of_measure(force, terms, "theta", 3);
}

std::optional<Part> translate(const OpenMM::CustomTorsionForce& force, ContextImpl& /*context*/) {
  const CustomTerms terms = read_terms(
      force.getNumPerTorsionParameters(), [&](int k) { return force.getPerTorsionParameterName(k); },
      force.getNumTorsions(), 4,
      [&](int k, auto& p, auto& values) { force.getTorsionParameters(k, p[0], p[1], p[2], p[3], values); });
  if (force.getNumGlobalParameters() == 0) {
    if (auto part = as_impropers(force.getEnergyFunction(), terms)) return part;
  }
  return formula_of_measure(force, terms, "theta", 4);
}

std::optional<Part> translate(const OpenMM::CustomCompoundBondForce& force, ContextImpl& /*context*/) {
  const CustomTerms terms = terms_of(force);
  FormulaWriter writer(terms.names, force.getNumParticlesPerBond(), force.usesPeriodicBoundaryConditions());
  if (force.getNumParticlesPerBond() == 0 || !add_tables(writer, force)) return std::nullopt;
  for (int atom = 0; atom < force.getNumParticlesPerBond(); ++atom)
    writer.define_coordinates(std::to_string(atom + 1), atom);
  const int energy = writer.expression(force.getEnergyFunction());
  return with_rows(std::move(writer).finish(energy), terms);
}

std::optional<Part> translate(const OpenMM::CustomCentroidBondForce& /*force*/, ContextImpl& /*context*/) {
  return std::nullopt;
}

std::optional<Part> translate(const OpenMM::CustomNonbondedForce& force, ContextImpl& context) {
  std::optional<Part> part = as_lennard_jones_table(force, context.getSystem());
  if (!part) part = pair_formula(force);
  if (part && force.getUseLongRangeCorrection() && force.usesPeriodicBoundaryConditions()) {
    part->energy_times_volume = [own = std::make_shared<LongRangeCorrection>(force, context)] {
      return own->energy_times_volume();
    };
  }
  return part;
}

std::vector<int> particles_of(const OpenMM::Force& force, const OpenMM::System& system) {
  std::set<int> found;
  if (const auto* compound = dynamic_cast<const OpenMM::CustomCompoundBondForce*>(&force)) {
    for (const Row& row : terms_of(*compound).rows) found.insert(row.atoms.begin(), row.atoms.end());
  } else if (const auto* centroid = dynamic_cast<const OpenMM::CustomCentroidBondForce*>(&force)) {
    for (int k = 0; k < centroid->getNumGroups(); ++k) {
      Row group;
      centroid->getGroupParameters(k, group.atoms, group.parameters);
      found.insert(group.atoms.begin(), group.atoms.end());
    }
  } else {
    return first_integers(system.getNumParticles());
  }
  return {found.begin(), found.end()};
}

}  // namespace octomd_openmm
