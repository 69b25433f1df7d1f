#include "model/check.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "model/atom_labels.h"
#include "model/require.h"

namespace octomd {
namespace {

bool is_finite(double value) { return fits_float(value); }
template <typename T>
bool is_finite(Vector3<T> v) {
  return is_finite(v.x) && is_finite(v.y) && is_finite(v.z);
}
bool is_index(double value, std::size_t size) { return value >= 0 && value < static_cast<double>(size); }

void require_positive(std::string_view option, double value) {
  require(value > 0 && is_finite(value), "{} is {:g}, but must be positive", option, value);
}
void require_not_negative(std::string_view option, double value) {
  require(value >= 0 && is_finite(value), "{} is {:g}, but must not be negative", option, value);
}
void require_within(std::string_view option, double value, double low, double high) {
  require(value >= low && value <= high, "{} is {:g}, but must be from {:g} to {:g}", option, value, low, high);
}

bool is_restrained_in_place(const Interaction& interaction) {
  return interaction.kind == InteractionKind::position_restraint ||
         interaction.kind == InteractionKind::flat_bottom_restraint;
}

/// A site_n takes n consecutive entries. Returns how many `rest` starts with.
std::size_t check_site_entries(const System& system, std::span<const Interaction> rest, std::string_view where) {
  const double n = system.interaction_params[rest[0].params].a[0];
  require(is_index(n - 1, rest.size()), "a virtual site in {} lacks constructing atoms", where);
  for (const Interaction& entry : rest.first(static_cast<std::size_t>(n))) {
    require(entry.kind == InteractionKind::site_n && entry.atoms[0] == rest[0].atoms[0],
            "a virtual site in {} lacks constructing atoms", where);
  }
  return static_cast<std::size_t>(n);
}

void check_interaction(const System& system, const Interaction& interaction, const std::vector<bool>& is_site,
                       std::string_view where) {
  require(is_index(interaction.params, system.interaction_params.size()), "an interaction in {} has no parameters",
          where);
  const auto& [a, b] = system.interaction_params[interaction.params];
  const std::span atoms(interaction.atoms.begin(), std::ranges::find(interaction.atoms, -1));
  require(!atoms.empty() && std::ranges::all_of(atoms, [&](int atom) { return is_index(atom, is_site.size()); }),
          "an interaction in {} is with an atom that is not there", where);
  const int first = atoms[0] + 1;
  for (int i = 0; i < max_interaction_parameters; ++i) {
    require(is_finite(a[i]) && is_finite(b[i]), "an interaction of atom {} in {} has a parameter that is not finite",
            first, where);
  }

  using Kind = InteractionKind;
  const Kind kind = interaction.kind;
  const bool repeats_first = std::ranges::count(atoms, atoms[0]) > 1;
  if (kind == Kind::cmap) require(is_index(a[0], system.cmaps.size()), "a [ cmap ] in {} has no map", where);
  if (kind == Kind::flat_bottom_restraint) require_within("the geometry of a flat-bottomed restraint", a[0], 1, 8);
  if (kind == Kind::constraint || kind == Kind::constraint_unconnected || kind == Kind::settle) {
    const bool is_triangle = kind != Kind::settle || (a[1] > 0 && a[1] < 2 * a[0] && atoms[1] != atoms[2]);
    require(a[0] > 0 && is_triangle && !repeats_first, "a constraint on atom {} in {} cannot be met", first, where);
    require(std::ranges::none_of(atoms, [&](int atom) { return is_site[atom]; }),
            "a constraint on atom {} in {} involves a virtual site", first, where);
  }
  if (kind >= Kind::site_1) {
    require(is_site[atoms[0]] && !repeats_first, "atom {} in {} cannot be constructed as a virtual site", first, where);
  }
}

void check_interactions(const System& system, std::span<const Interaction> interactions,
                        const std::vector<bool>& is_site, std::string_view where) {
  for (const Interaction& interaction : interactions) check_interaction(system, interaction, is_site, where);
  for (std::size_t i = 0; i < interactions.size();) {
    const bool is_run = interactions[i].kind == InteractionKind::site_n;
    i += is_run ? check_site_entries(system, interactions.subspan(i), where) : 1;
  }
}

void check_molecule_type(const System& system, const MoleculeType& type) {
  require(!type.atoms.empty(), "molecule {} has no atoms", type.name);
  require(type.exclusions.size() == type.atoms.size(), "the exclusions of {} do not match its atoms", type.name);
  std::vector<bool> is_site;
  for (int i = 0; i < std::ssize(type.atoms); ++i) {
    const Atom& atom = type.atoms[i];
    is_site.push_back(atom.is_virtual_site);
    for (const AtomState& state : {atom.a, atom.b}) {
      require(is_finite(state.mass) && (atom.is_virtual_site ? state.mass == 0 : state.mass > 0),
              "atom {} of {} has mass {:g}", i + 1, type.name, state.mass);
      require(is_finite(state.charge), "atom {} of {} has charge {:g}", i + 1, type.name, state.charge);
      require(is_index(state.lj_type, system.lj_type_count), "atom {} of {} has an unknown type", i + 1, type.name);
    }
    for (const int other : type.exclusions[i]) {
      require(is_index(other, type.atoms.size()) && std::ranges::binary_search(type.exclusions[other], i),
              "atom {} of {} has an exclusion that is not mutual", i + 1, type.name);
    }
  }
  check_interactions(system, type.interactions, is_site, type.name);
}

void check_blocks(const System& system) {
  std::vector<bool> needs_references;
  needs_references.reserve(system.molecule_types.size());
  for (const MoleculeType& type : system.molecule_types) {
    needs_references.push_back(std::ranges::any_of(type.interactions, is_restrained_in_place));
  }
  for (const MoleculeBlock& block : system.blocks) {
    require(is_index(block.type, system.molecule_types.size()) && block.count >= 0, "the molecules are inconsistent");
    const MoleculeType& type = system.molecule_types[block.type];
    for (const auto* positions : {&block.restraint_positions_a, &block.restraint_positions_b}) {
      const bool may_be_empty = !needs_references[block.type] || positions == &block.restraint_positions_b;
      require((positions->empty() && may_be_empty) || positions->size() == type.atoms.size() * block.count,
              "the restraint positions of {} do not match its atoms", type.name);
      require(std::ranges::all_of(*positions, is_finite<float>), "a restraint position of {} is not finite", type.name);
    }
  }
}

void check_system(const System& system) {
  require(std::ssize(system.lj_table) == std::int64_t{system.lj_type_count} * system.lj_type_count,
          "the Lennard-Jones table does not match the atom types");
  for (const LennardJones& lj : system.lj_table) {
    require(is_finite(lj.c6) && is_finite(lj.c12), "a Lennard-Jones parameter is not finite");
  }
  for (const MoleculeType& type : system.molecule_types) check_molecule_type(system, type);
  check_blocks(system);
  const int atom_count = system.atom_count();
  require(atom_count > 0, "there are no atoms");

  std::vector<bool> is_site;
  system.for_each_atom([&](const Atom& atom, AtomId) { is_site.push_back(atom.is_virtual_site); });
  check_interactions(system, system.intermolecular, is_site, "[ intermolecular_interactions ]");
  require(std::ranges::none_of(system.intermolecular, is_restrained_in_place),
          "[ intermolecular_interactions ] has a position restraint");

  for (int set = 0; set < group_kind_count; ++set) {
    const Groups& groups = system.group_sets[set];
    const auto kind = static_cast<GroupKind>(set);
    const bool may_leave_out = kind == GroupKind::com_removal || kind == GroupKind::compressed_output;
    require(groups.count() <= 256, "there are over 256 groups of one kind");
    require(groups.of_atom.empty() || (std::ssize(groups.of_atom) == atom_count &&
                                       std::ranges::max(groups.of_atom) < groups.count() + (may_leave_out ? 1 : 0)),
            "the atom groups do not match the atoms");
  }
}

void check_forces(const System& system, const RunParams& params) {
  const NonbondedParams& pairs = params.nonbonded;
  require_within("rcoulomb", pairs.coulomb_cutoff, 1e-3, no_cutoff);
  require_within("rvdw", pairs.lj_cutoff, 1e-3, no_cutoff);
  if (pairs.lj_modifier == LjModifier::force_switch || pairs.lj_modifier == LjModifier::potential_switch) {
    require(pairs.lj_switch >= 0 && pairs.lj_switch < pairs.lj_cutoff, "rvdw-switch is {:g}, but rvdw is {:g}",
            pairs.lj_switch, pairs.lj_cutoff);
  }
  require_not_negative("epsilon-r", pairs.epsilon_r);
  require_not_negative("epsilon-rf", pairs.epsilon_rf);
  require_positive("nstlist", params.pair_list.interval);
  require_not_negative("rlist", params.pair_list.radius);

  const PmeParams& pme = params.pme;
  if (pairs.has_mesh()) {
    require_within("pme-order", pme.order, 3, 12);
    for (const int points : pme.grid) require_within("a side of the PME grid", points, pme.order, 1 << 16);
    require_within("the size of the PME grid", 1.0 * pme.grid[0] * pme.grid[1] * pme.grid[2], 1, 1 << 30);
    require_not_negative("epsilon-surface", pme.epsilon_surface);
  }
  if (pairs.coulomb == CoulombKind::ewald) require_within("ewald-rtol", pme.tolerance, 1e-30, 1);
  if (pairs.lj_pme) require_within("ewald-rtol-lj", pme.lj_tolerance, 1e-30, 1);

  require(std::ranges::all_of(params.formula_globals, fits_float), "formula-globals has a value that is not finite");
  for (const Formula& formula : system.formulas) {
    require(global_count(formula) <= std::ssize(params.formula_globals),
            "a formula needs {} formula-globals, but {} are given", global_count(formula),
            params.formula_globals.size());
  }

  const Walls& walls = params.walls;
  require_within("nwall", walls.count, 0, params.periodic_z ? 0 : 2);
  for (int wall = 0; wall < walls.count; ++wall) {
    require(is_index(walls.lj_type[wall], system.lj_type_count), "wall-atomtype is not an atom type");
  }
  if (walls.count == 2 && pairs.coulomb == CoulombKind::ewald)
    require_positive("wall-ewald-zfac", walls.ewald_z_factor);

  const RestraintParams& restraints = params.restraints;
  const bool has_references = std::ranges::any_of(
      system.blocks, [](const MoleculeBlock& block) { return !block.restraint_positions_a.empty(); });
  if (has_references && restraints.scaling == ReferenceScaling::centre_of_mass) {
    const auto count = std::ssize(restraints.centres_a);
    require((count == 1 || count >= std::max(system.groups(GroupKind::com_removal).count(), 1)) &&
                std::ranges::all_of(restraints.centres_a, is_finite<double>),
            "refcoord-scaling = com lacks the centres of the restrained atoms");
  }
}

void check_free_energy(const FreeEnergyParams& params) {
  const auto state_count = static_cast<double>(params.lambdas[0].size());
  if (params.initial_state >= 0 || params.moves)
    require_within("init-lambda-state", params.initial_state, 0, state_count - 1);
  if (params.initial_state < 0) require_not_negative("init-lambda", params.initial_lambda);
  require_not_negative("sc-alpha", params.soft_core.alpha);
  if (params.soft_core.alpha != 0) require_within("sc-power", params.soft_core.power, 1, 2);
}

void check_temperature_groups(const System& system, const ThermostatParams& thermostat) {
  require(std::ssize(thermostat.groups) == system.groups(GroupKind::temperature).count(),
          "ref-t and tau-t do not match tc-grps");
  for (const TemperatureGroup& group : thermostat.groups) {
    require_not_negative("the number of degrees of freedom", group.degrees_of_freedom);
    require_not_negative("ref-t", group.temperature);
    const Annealing& annealing = group.annealing;
    require(annealing.times.size() == annealing.temperatures.size() && std::ranges::is_sorted(annealing.times),
            "annealing-time must rise, and match annealing-temp");
    for (const double temperature : annealing.temperatures) require_not_negative("annealing-temp", temperature);
  }
}

void check_motion(const System& system, const RunParams& params) {
  constexpr double most_steps = 1e18;
  require_within("init-step", static_cast<double>(params.first_step), -most_steps, most_steps);
  require_within("nsteps", static_cast<double>(params.step_count), -most_steps, most_steps);
  if (params.output.compressed > 0) require_positive("compressed-x-precision", params.output.compressed_precision);
  require_within("lincs-order", params.constraints.lincs_order, 0, 1000);
  require_within("lincs-iter", params.constraints.lincs_iterations, 0, 1000);
  if (params.constraints.shake) require_positive("shake-tol", params.constraints.shake_tolerance);
  require_positive("mts-level2-factor", params.multiple_time_stepping.factor);
  require(std::ssize(params.frozen_axes) == system.groups(GroupKind::freeze).count(),
          "freezedim does not match freezegrps");
  require(std::ssize(params.accelerations) == system.groups(GroupKind::acceleration).count(),
          "accelerate does not match acc-grps");
  check_temperature_groups(system, params.thermostat);

  if (const auto* minimisation = std::get_if<Minimisation>(&params.method)) {
    require_positive("emstep", minimisation->initial_step);
    return;
  }
  require_positive("dt", params.time_step);
  if (params.thermostat.kind != ThermostatKind::none) {
    require_positive("nsttcouple", params.thermostat.interval);
    require_within("nh-chain-length", params.thermostat.chain_length, 1, 1000);
  }
  if (params.barostat.kind != BarostatKind::none) {
    require_positive("nstpcouple", params.barostat.interval);
    require_positive("tau-p", params.barostat.tau);
  }
}

}  // namespace

void check_vectors(const System& system, const std::vector<Vec3f>& vectors, std::string_view what) {
  require(std::ssize(vectors) == system.atom_count(), "not every atom has a {}", what);
  const auto bad = std::ranges::find_if_not(vectors, [](Vec3f vector) { return is_finite(vector); });
  if (bad == vectors.end()) return;
  const std::string atom = AtomLabels(system).describe(static_cast<AtomId>(bad - vectors.begin()));
  require(false, "the {} of {} is not finite", what, atom);
}

void check_state(const System& system, const RunParams& params, const State& state) {
  const Box& box = state.box;
  require(std::ranges::all_of(box, is_finite<double>) && box[0].x > 0 && box[1].y > 0 && box[2].z > 0,
          "the box measures {:g} x {:g} x {:g} nm", box[0].x, box[1].y, box[2].z);
  require(box[0].y == 0 && box[0].z == 0 && box[1].z == 0,
          "the first box vector must lie along x, and the second in the xy plane");
  constexpr double most_skew = 0.51;
  require(std::abs(box[1].x) <= most_skew * box[0].x &&
              (!params.periodic_z ||
               (std::abs(box[2].x) <= most_skew * box[0].x && std::abs(box[2].y) <= most_skew * box[1].y)),
          "the box is too skewed");
  const double cutoff = pair_cutoff(params.nonbonded);
  const double longest = longest_cutoff(box, params.periodic_z);
  require(cutoff <= longest, "the cut-off is {:g} nm, but this box allows at most {:g} nm", cutoff, longest);
  // A formula takes the image in the brick.
  const double half_brick = std::min({box[0].x, box[1].y, params.periodic_z ? box[2].z : box[1].y}) / 2;
  for (const Formula& formula : system.formulas) {
    require(params.open_corner || formula.cutoff <= half_brick,
            "a formula's cut-off is {:g} nm, but this box allows at most {:g} nm", formula.cutoff, half_brick);
  }

  check_vectors(system, state.positions, "position");
  if (!state.velocities.empty()) check_vectors(system, state.velocities, "velocity");
}

void check_input(const System& system, const RunParams& params, const State& state) {
  check_system(system);
  check_forces(system, params);
  for (const auto& module : params.modules) module->check(system, params);
  if (params.free_energy) check_free_energy(*params.free_energy);
  check_motion(system, params);
  check_state(system, params, state);
}

double pair_cutoff(const NonbondedParams& params) { return std::max(params.coulomb_cutoff, params.lj_cutoff); }

double longest_cutoff(const Box& box, bool periodic_z) {
  const double in_plane = std::min({length(box[0]) / 2, length(box[1]) / 2, box[1].y});
  if (!periodic_z) return in_plane;
  return std::min({in_plane, length(box[2]) / 2, box[1].y - std::abs(box[2].y), box[2].z});
}

}  // namespace octomd
