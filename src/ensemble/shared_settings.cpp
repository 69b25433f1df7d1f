#include "ensemble/shared_settings.h"

#include <cmath>
#include <span>

#include "base/fingerprint.h"
#include "base/text.h"

namespace octomd {
namespace {

struct SettingList {
  void add(const char* name, const Fingerprint& values, bool is_in_force = true) {
    all.push_back({name, is_in_force ? values.hash() : 0});
  }
  template <typename T>
  void add_number(const char* name, T number, bool is_in_force = true) {
    const double value = is_in_force ? static_cast<double>(number) : 0;
    all.push_back({name, Fingerprint(value).hash(), true, value});
  }

  std::vector<SharedSetting> all;
};

void add_coupling(SettingList& list, const RunParams& params) {
  list.add("integrator", Fingerprint(params.method.index()));
  list.add("tcoupl", Fingerprint(params.thermostat.kind));
  list.add_number("the number of temperature groups", params.thermostat.groups.size());
  list.add_number("nh-chain-length", params.thermostat.chain_length);
  const BarostatParams& barostat = params.barostat;
  list.add("pcoupl", Fingerprint(barostat.kind));
  list.add("pcoupltype", Fingerprint(barostat.geometry));
  const bool has_tension = barostat.geometry == BarostatGeometry::surface_tension;
  list.add_number("the surface tension", barostat.pressure[0].x, has_tension);
  // An exchange counts only the work of a pressure that is the same in all directions.
  Fingerprint stress;
  std::optional<double> first;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column <= row; ++column) {
      const bool yields = barostat.compressibility[row][column] != 0;
      const double pressure = yields && !has_tension ? barostat.pressure[row][column] : 0;
      if (yields && row == column && !first) first = pressure;
      stress.add(yields, yields && row == column ? pressure - first.value_or(0) : pressure);
    }
  }
  list.add("the anisotropy of ref-p or of compressibility", stress, barostat.kind != BarostatKind::none);
}

bool fixes_geometry(const Interaction& interaction) { return interaction.kind >= InteractionKind::constraint; }

/// What one replica's positions and velocities must obey to be a state of another.
void add_motion(SettingList& list, const System& system, const RunParams& params) {
  Fingerprint masses, geometry, followed;
  system.for_each_atom([&](const Atom& atom, AtomId) { masses.add(atom.a.mass, atom.b.mass); });
  system.for_each_interaction([&](const Interaction& interaction) {
    const InteractionParams& values = system.interaction_params[interaction.params];
    if (fixes_geometry(interaction)) geometry.add(interaction.kind, interaction.atoms, values.a, values.b);
  });
  for (const auto& module : params.modules) module->add_followed_atoms_to(followed);
  list.add("the atoms' masses", masses);
  list.add("the constraints or virtual sites", geometry);
  list.add("pbc", Fingerprint(params.periodic_z, params.open_corner.has_value()));
  list.add("the accelerations", Fingerprint(params.accelerations, system.groups(GroupKind::acceleration).of_atom));
  list.add("the frozen atoms", Fingerprint(params.frozen_axes, system.groups(GroupKind::freeze).of_atom));
  list.add("the groups that a bias follows from step to step", followed);
}

void add_atoms(SettingList& list, const System& system) {
  Fingerprint charges, lj, exclusions;
  system.for_each_atom([&](const Atom& atom, AtomId) {
    charges.add(atom.a.charge, atom.b.charge);
    lj.add(atom.a.lj_type, atom.b.lj_type);
  });
  for (const LennardJones& pair : system.lj_table) lj.add(pair.c6, pair.c12);
  system.for_each_molecule([&](const MoleculeType& type, AtomId) { exclusions.add(type.exclusions); });
  list.add("the atoms' charges", charges);
  list.add("the Lennard-Jones parameters", lj);
  list.add("the exclusions", exclusions);
}

void add_interactions(SettingList& list, const System& system, const RestraintParams& restraints) {
  Fingerprint interactions, references(restraints.scaling, restraints.centres_a, restraints.centres_b);
  bool has_pairs = false, has_references = false, has_distances = false;
  system.for_each_interaction([&](const Interaction& interaction) {
    const InteractionParams& values = system.interaction_params[interaction.params];
    interactions.add(interaction.kind, interaction.atoms, values.a, values.b);
    has_pairs = has_pairs || interaction.kind == InteractionKind::pair_14;
    has_distances = has_distances || interaction.kind == InteractionKind::distance_restraint;
  });
  Fingerprint maps;
  for (const CmapGrid& map : system.cmaps) {
    for (const CmapGrid::Point& point : map.points) maps.add(point.energy);
  }
  for (const MoleculeBlock& block : system.blocks) {
    references.add(block.restraint_positions_a, block.restraint_positions_b);
    has_references = has_references || !block.restraint_positions_a.empty();
  }
  list.add("the bonded interactions or restraints", interactions);
  list.add("the CMAP tables", maps);
  list.add_number("fudgeQQ", system.fudge_qq, has_pairs);
  list.add("the references of the position restraints", references, has_references);
  list.add("disre, disre-weighting or disre-fc",
           Fingerprint(restraints.distance_restraints, restraints.distance_weights_equal,
                       restraints.distance_force_constant),
           has_distances);
}

void add_nonbonded(SettingList& list, const NonbondedParams& pairs, const PmeParams& pme) {
  const bool has_ewald = pairs.coulomb == CoulombKind::ewald;
  list.add("coulombtype", Fingerprint(pairs.coulomb));
  list.add("coulomb-modifier", Fingerprint(pairs.coulomb_shifted));
  list.add_number("rcoulomb", pairs.coulomb_cutoff);
  list.add_number("epsilon-r", pairs.epsilon_r);
  list.add_number("epsilon-rf", pairs.epsilon_rf, pairs.coulomb == CoulombKind::reaction_field);
  list.add("vdwtype or lj-pme-comb-rule",
           Fingerprint(pairs.lj_pme.has_value(), pairs.lj_pme.value_or(LjGridRule::geometric)));
  list.add("vdw-modifier", Fingerprint(pairs.lj_modifier));
  list.add_number("rvdw", pairs.lj_cutoff);
  list.add_number("rvdw-switch", pairs.lj_switch,
                  pairs.lj_modifier == LjModifier::force_switch || pairs.lj_modifier == LjModifier::potential_switch);
  list.add("DispCorr", Fingerprint(pairs.dispersion_correction));
  list.add_number("pme-order", pme.order, has_ewald || pairs.lj_pme);
  list.add_number("ewald-rtol", pme.tolerance, has_ewald);
  list.add_number("ewald-rtol-lj", pme.lj_tolerance, pairs.lj_pme.has_value());
  list.add("ewald-geometry or epsilon-surface", Fingerprint(pme.slab_correction, pme.epsilon_surface), has_ewald);
}

void add_applied_forces(SettingList& list, const RunParams& params) {
  const Walls& walls = params.walls;
  list.add("the walls",
           Fingerprint(walls.count, walls.kind, walls.lj_type, walls.density, walls.linear_below, walls.ewald_z_factor),
           walls.count > 0);

  bool changes_in_time = false;
  Fingerprint fields;
  for (const ElectricField& field : params.electric_field) {
    fields.add(field.amplitude);
    if (field.amplitude == 0) continue;
    fields.add(field.omega, field.t0, field.sigma);
    changes_in_time = changes_in_time || field.omega != 0 || field.sigma != 0;
  }
  list.add("the electric field", fields);

  Fingerprint modules;
  for (const auto& module : params.modules) {
    module->add_potential_to(modules);
    changes_in_time = changes_in_time || module->changes_in_time();
  }
  list.add("the biases of the input", modules);
  list.add("dt or tinit, on which a field or a bias depends", Fingerprint(params.time_step, params.start_time),
           changes_in_time);
}

void add_free_energy(SettingList& list, const std::optional<FreeEnergyParams>& given) {
  const FreeEnergyParams settings = given.value_or(FreeEnergyParams{});
  const SoftCore& core = settings.soft_core;
  list.add("free-energy", Fingerprint(given.has_value()));
  list.add_number("init-lambda", settings.initial_lambda);
  list.add("the lambda vectors", Fingerprint(settings.lambdas));
  list.add("the soft core", Fingerprint(core.function, core.alpha, core.power, core.sigma, core.coulomb,
                                        core.gapsys_lj_scale, core.gapsys_coulomb_scale, core.gapsys_sigma));
}

}  // namespace

// A .tpr holds most numbers in single precision.
std::string SharedSetting::shown() const {
  return value == std::rint(value) ? text("{:.0f}", value) : text("{:.7g}", value);
}

std::vector<SharedSetting> shared_settings(const System& system, const RunParams& params, const State& state) {
  SettingList list;
  list.add_number("the number of atoms", system.atom_count());
  list.add_number("the first step", state.step);
  list.add_number("the last step", params.step_count < 0 ? -1 : params.first_step + params.step_count);
  add_coupling(list, params);
  add_motion(list, system, params);
  const std::size_t first_of_potential = list.all.size();
  add_free_energy(list, params.free_energy);
  add_applied_forces(list, params);
  add_nonbonded(list, params.nonbonded, params.pme);
  add_atoms(list, system);
  add_interactions(list, system, params.restraints);
  for (SharedSetting& setting : std::span(list.all).subspan(first_of_potential)) setting.is_of_potential = true;
  return list.all;
}

}  // namespace octomd
