#include "blueprint.h"

#include <algorithm>
#include <string_view>

namespace octomd_openmm {
namespace {

/// A type for each combination of the tables' classes.
octomd::LennardJonesTable add_up(const std::vector<const PairTable*>& tables, std::vector<int>& type_of_particle) {
  std::map<std::vector<int>, int> places;
  std::vector<std::vector<int>> types;
  for (int particle = 0; particle < std::ssize(type_of_particle); ++particle) {
    std::vector<int> classes;
    classes.reserve(tables.size());
    for (const PairTable* table : tables) classes.push_back(table->class_of_particle[particle]);
    const auto [place, is_new] = places.try_emplace(classes, types.size());
    if (is_new) types.push_back(classes);
    type_of_particle[particle] = place->second;
  }
  octomd::LennardJonesTable sum{static_cast<int>(types.size())};
  for (const std::vector<int>& i : types) {
    for (const std::vector<int>& j : types) {
      double& c6 = sum.c6.emplace_back();
      double& c12 = sum.c12.emplace_back();
      for (std::size_t k = 0; k < tables.size(); ++k) {
        c6 += tables[k]->c6[i[k] * tables[k]->class_count + j[k]];
        c12 += tables[k]->c12[i[k] * tables[k]->class_count + j[k]];
      }
    }
  }
  return sum;
}

void add_terms(Assembly& assembly, const Part& part, bool is_periodic) {
  std::vector<double> maps;
  maps.reserve(part.cmaps.size());
  for (const Cmap& map : part.cmaps) maps.push_back(assembly.system.add_cmap(map.size, map.energies));
  for (const auto& [kind, atoms, values] : part.terms) {
    const bool is_cmap = std::string_view(kind) == "cmap";
    assembly.system.add(kind, atoms, is_cmap ? std::vector{maps[static_cast<int>(values[0])]} : values);
    for (std::size_t k = 1; k < atoms.size() && !is_periodic; ++k) assembly.arms.emplace_back(atoms[k - 1], atoms[k]);
  }
  if (part.energy_times_volume) assembly.energies_times_volume.push_back(part.energy_times_volume);
}

void add_anchors(Formula& formula, const std::vector<OpenMM::Vec3>& positions) {
  const std::vector<double> own = std::exchange(formula.parameters, {});
  auto next = own.begin();
  for (std::size_t k = 0; k < formula.atoms.size(); ++k) {
    for (int n = 0; n < formula.parameters_each && k % formula.atoms_each == 0; ++n)
      formula.parameters.push_back(*next++);
    for (int axis = 0; axis < 3; ++axis) formula.parameters.push_back(positions[formula.atoms[k]][axis]);
  }
  formula.parameters_each += 3 * formula.atoms_each;
}

void add_formula(Assembly& assembly, Formula formula, bool is_periodic, const std::vector<OpenMM::Vec3>& positions) {
  for (octomd_node& node : formula.nodes) {
    if (std::string_view(node.operation) == "global") node.value += static_cast<double>(assembly.globals.size());
  }
  assembly.globals.insert(assembly.globals.end(), formula.globals.begin(), formula.globals.end());
  if (formula.has_anchors) {
    add_anchors(formula, positions);
    assembly.anchored.insert(assembly.anchored.end(), formula.atoms.begin(), formula.atoms.end());
  }
  const octomd_formula view{formula.nodes.data(),      static_cast<int>(formula.nodes.size()),
                            formula.table.data(),      std::ssize(formula.table),
                            formula.parameters.data(), formula.parameters_each};
  for (const auto& [first, second] : formula.pair_sets) {
    assembly.system.add_pair_formula(view, formula.cutoff, first, second, formula.exclusions);
  }
  if (formula.atoms_each > 0) assembly.system.add_formula(view, formula.atoms, formula.atoms_each);
  for (std::size_t row = 0; row < formula.atoms.size() && !is_periodic; row += formula.atoms_each) {
    for (const auto& [i, j] : formula.arms) assembly.arms.emplace_back(formula.atoms[row + i], formula.atoms[row + j]);
  }
}

/// OpenMM holds a particle without mass in place.
void freeze_massless(Assembly& assembly, const Blueprint& blueprint) {
  std::vector<int> fixed;
  for (int particle = 0; particle < std::ssize(blueprint.masses); ++particle) {
    if (blueprint.masses[particle] == 0 && !blueprint.system->isVirtualSite(particle)) fixed.push_back(particle);
  }
  if (fixed.empty()) return;
  assembly.system.add_group("Fixed", fixed);
  assembly.options.insert({{"freezegrps", "Fixed"}, {"freezedim", "Y Y Y"}});
}

}  // namespace

std::string written_values(const std::vector<std::string>& names, const Parameters& parameters) {
  std::string values;
  for (const std::string& name : names) values += written(parameters.at(name)) + ' ';
  return values;
}

Parameters Blueprint::own_parameters(const Parameters& all) const {
  Parameters own;
  for (int k = 0; nonbonded && k < nonbonded->getNumGlobalParameters(); ++k) {
    own.insert(*all.find(nonbonded->getGlobalParameterName(k)));
  }
  return own;
}

Assembly assemble(const Blueprint& blueprint, int groups, const Parameters& parameters,
                  const std::vector<OpenMM::Vec3>& positions, bool is_to_move) {
  const OpenMM::NonbondedForce* nonbonded = blueprint.nonbonded.get();
  const bool has_nonbonded = nonbonded != nullptr && is_among(nonbonded->getForceGroup(), groups);
  const NonbondedPart standard =
      has_nonbonded ? translate_nonbonded(*nonbonded, *blueprint.system, parameters) : NonbondedPart{};
  std::vector<const PairTable*> tables;
  if (standard.pairs) tables.push_back(&*standard.pairs);
  for (const ForceEntry& force : blueprint.forces) {
    if (force.part && force.part->pairs && is_among(force.group, groups)) tables.push_back(&*force.part->pairs);
  }

  octomd::Particles particles{blueprint.masses, standard.charges, std::vector<int>(blueprint.masses.size())};
  for (int particle = 0; double& mass : particles.masses) {
    if (mass == 0 && !(is_to_move && blueprint.system->isVirtualSite(particle))) mass = 1;
    ++particle;
  }
  const octomd::LennardJonesTable table = add_up(tables, particles.lj_types);
  Assembly assembly{.system = octomd::System(particles, table), .constant_energy = standard.constant_energy};

  if (nonbonded != nullptr && (!tables.empty() || blueprint.has_box)) {
    assembly.options = nonbonded_options(*nonbonded, *blueprint.system, has_nonbonded);
    for (const auto& [i, j] : exclusions_of(*nonbonded)) assembly.system.exclude(i, j);
    const bool is_periodic = nonbonded->getExceptionsUsePeriodicBoundaryConditions();
    if (!is_periodic) assembly.arms = standard.charged_exclusions;
    if (has_reaction_field(*nonbonded)) assembly.field_pairs = standard.charged_exclusions;
    add_terms(assembly, standard, is_periodic);
  } else {
    // No pair interacts, so none need be listed.
    assembly.options["rcoulomb"] = "0.1";
  }
  assembly.options.insert({{"nrexcl", "0"}, {"fudgeQQ", written(standard.fudge_qq)}});
  for (const ForceEntry& force : blueprint.forces) {
    if (!force.part || !is_among(force.group, groups)) continue;
    add_terms(assembly, *force.part, force.is_periodic);
    if (force.part->formula) add_formula(assembly, *force.part->formula, force.is_periodic, positions);
  }
  assembly.options["formula-globals"] = written_values(assembly.globals, parameters);
  if (is_to_move) {
    add_terms(assembly, {.terms = blueprint.rigid_terms}, false);
    freeze_massless(assembly, blueprint);
  }
  if (!blueprint.has_box) {
    assembly.arms.clear();
    assembly.anchored.clear();
  }
  std::ranges::sort(assembly.arms);
  assembly.arms.erase(std::unique(assembly.arms.begin(), assembly.arms.end()), assembly.arms.end());
  return assembly;
}

}  // namespace octomd_openmm
