#include "model/prepare.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>

#include "model/check.h"
#include "model/degrees_of_freedom.h"
#include "model/interaction_forms.h"
#include "model/maxwell.h"
#include "model/pme_grid.h"
#include "model/require.h"

namespace octomd {
namespace {

using Terms = std::vector<Topology::Term>;

/// Puts the members of each site-n together, with their number and with weights that add up to 1.
void gather_mean_sites(Terms& terms) {
  const auto means = std::ranges::equal_range(terms, InteractionKind::site_n, {}, &Topology::Term::kind);
  std::ranges::stable_sort(means, {}, [](const Topology::Term& term) { return term.atoms[0]; });
  for (auto begin = means.begin(), end = begin; begin != means.end(); begin = end) {
    double total = 0;
    for (; end != means.end() && end->atoms[0] == begin->atoms[0]; ++end) total += end->params.a[1];
    require(total > 0, "the weights of virtual site {} add up to 0", begin->atoms[0]);
    for (Topology::Term& term : std::span(begin, end)) {
      term.params.a = term.params.b = {static_cast<double>(end - begin), term.params.a[1] / total};
    }
  }
}

void mark_virtual_sites(const Terms& terms, std::vector<Atom>& atoms) {
  AtomId open_mean = -1;
  for (const Topology::Term& term : terms) {
    const AtomId site = term.atoms[0];
    if (!is_virtual_site(term.kind) || site == open_mean) continue;
    require(!std::exchange(atoms[site].is_virtual_site, true), "virtual site {} is constructed twice", site);
    if (term.kind == InteractionKind::site_n) open_mean = site;
  }
  for (AtomId id = 0; const Atom& atom : atoms) {
    for (const double mass : {atom.a.mass, atom.b.mass}) {
      require(!atom.is_virtual_site || mass == 0, "particle {} is a virtual site, but has mass {:g}", id, mass);
      require(atom.is_virtual_site || mass > 0, "particle {} has mass 0, but is no virtual site", id);
    }
    ++id;
  }
  for (const Topology::Term& term : terms) {
    if (!is_constraint(term.kind) && term.kind != InteractionKind::settle) continue;
    for (const AtomId atom : term.atoms) {
      require(atom < 0 || !atoms[atom].is_virtual_site, "particle {} is a virtual site, but is constrained", atom);
    }
  }
}

/// All particles are one molecule, so that any of them may interact.
System assemble(const Topology& topology, const Preparation& preparation, bool keeps_state_b) {
  require(preparation.constrained_bonds != ConstrainedBonds::to_hydrogen || !topology.residues().empty(),
          "constraints = h-bonds finds hydrogens by name, but the particles have no names");
  MoleculeType molecule{.name = "System", .atoms = topology.atoms(), .residues = topology.residues()};
  if (molecule.residues.empty()) molecule.residues = {{"UNK", 1}};
  molecule.exclusions = derive_exclusions(topology, preparation.excluded_bonds);
  Terms terms = topology.terms();
  if (!keeps_state_b) {
    for (Atom& atom : molecule.atoms) atom.b = atom.a;
    for (Topology::Term& term : terms) term.params.b = term.params.a;
  }
  constrain_bonds(terms, molecule.atoms, preparation.constrained_bonds);
  settle_waters(terms, molecule.atoms);
  // The pairs of one distance restraint must be next to each other.
  std::ranges::stable_sort(terms, {}, [](const Topology::Term& term) {
    return std::pair(term.kind, term.kind == InteractionKind::distance_restraint ? term.params.a[4] : 0);
  });
  gather_mean_sites(terms);
  mark_virtual_sites(terms, molecule.atoms);

  System system{.name = "System",
                .blocks = {{.count = 1}},
                .cmaps = topology.cmaps(),
                .lj_type_count = topology.lj_type_count(),
                .lj_table = topology.lj_table(),
                .fudge_qq = preparation.fudge_qq,
                .formulas = topology.formulas()};
  using Values = decltype(InteractionParams::a);
  std::map<std::tuple<InteractionKind, Values, Values>, int> places;
  for (const auto& [kind, atoms, params] : terms) {
    const auto [place, is_new] = places.try_emplace({kind, params.a, params.b}, static_cast<int>(places.size()));
    if (is_new) system.interaction_params.push_back(params);
    molecule.interactions.push_back({kind, place->second, atoms});
  }
  system.molecule_types.push_back(std::move(molecule));
  return system;
}

Groups divide_into_groups(const Topology& topology, GroupKind kind, const std::vector<std::string>& names) {
  constexpr std::size_t most_groups = 253;  // The rest and two walls may follow.
  const char* option = group_options[static_cast<int>(kind)];
  if (names.empty()) return {{"rest"}};
  require(names.size() <= most_groups, "{} names {} groups, of at most {}", option, names.size(), most_groups);
  const bool is_union = kind == GroupKind::compressed_output;
  Groups groups{is_union ? std::vector{names[0]} : names};
  const auto rest = static_cast<std::uint8_t>(groups.count());
  groups.of_atom.assign(topology.atom_count(), rest);
  for (std::size_t group = 0; group < names.size(); ++group) {
    for (const AtomId atom : topology.group(names[group], option)) {
      const std::uint8_t earlier = std::exchange(groups.of_atom[atom], static_cast<std::uint8_t>(is_union ? 0 : group));
      if (earlier == rest || is_union) continue;
      require(false, "particle {} is in both {} and {} of {}", atom, names[earlier], names[group], option);
    }
  }
  const auto left_out = std::ranges::find(groups.of_atom, rest);
  if (left_out == groups.of_atom.end()) {
    if (groups.count() == 1) groups.of_atom.clear();
  } else if (!is_union && kind != GroupKind::com_removal) {
    require(kind != GroupKind::temperature, "particle {} is in none of tc-grps", left_out - groups.of_atom.begin());
    groups.names.emplace_back("rest");
  }
  return groups;
}

void set_groups(const Topology& topology, const Preparation& preparation, System& system, RunParams& params) {
  for (int kind = 0; kind < group_kind_count; ++kind) {
    system.group_sets[kind] = divide_into_groups(topology, static_cast<GroupKind>(kind), preparation.group_names[kind]);
  }
  for (int wall = 0; wall < std::min(params.walls.count, 2); ++wall) {
    system.group_sets[static_cast<int>(GroupKind::energy)].names.push_back(text("wall{}", wall));
  }
  params.thermostat.groups.resize(system.groups(GroupKind::temperature).count());
  params.frozen_axes.resize(system.groups(GroupKind::freeze).count());
  params.accelerations.resize(system.groups(GroupKind::acceleration).count());
}

Vec3 box_fractions(const Box& box, Vec3 position, bool periodic_z) {
  Vec3 fractions{0, 0, position.z};
  for (int axis = periodic_z ? 2 : 1; axis >= 0; --axis) {
    fractions[axis] = position[axis] / box[axis][axis];
    position -= box[axis] * fractions[axis];
  }
  return fractions;
}

/// The references of one state in the form that refcoord-scaling asks for.
std::vector<Vec3f> restraint_positions(const Topology& topology, Vec3 Topology::Reference::*state, const System& system,
                                       const RunParams& params, const Box& box, std::vector<Vec3>& centres) {
  const Groups& groups = system.groups(GroupKind::com_removal);
  const ReferenceScaling scaling = params.restraints.scaling;
  std::vector<Vec3> sums(groups.count() + 1);
  if (scaling == ReferenceScaling::centre_of_mass) {
    std::vector<double> masses(sums.size());
    for (const auto& [atom, reference] : topology.references()) {
      masses[groups.of(atom)] += topology.atoms()[atom].a.mass;
      sums[groups.of(atom)] += reference.*state * topology.atoms()[atom].a.mass;
    }
    for (std::size_t group = 0; group < sums.size(); ++group) {
      if (masses[group] > 0) sums[group] = sums[group] / masses[group];
      if (!params.periodic_z) sums[group].z = 0;
      centres.push_back(box_fractions(box, sums[group], params.periodic_z));
    }
  }
  std::vector<Vec3f> positions(topology.atom_count());
  for (const auto& [atom, reference] : topology.references()) {
    positions[atom] = narrow(scaling == ReferenceScaling::all ? box_fractions(box, reference.*state, params.periodic_z)
                                                              : reference.*state - sums[groups.of(atom)]);
  }
  return positions;
}

void set_restraint_positions(const Topology& topology, System& system, RunParams& params, const Box& box) {
  if (topology.references().empty()) return;
  using Reference = Topology::Reference;
  RestraintParams& restraints = params.restraints;
  MoleculeBlock& block = system.blocks[0];
  block.restraint_positions_a = restraint_positions(topology, &Reference::a, system, params, box, restraints.centres_a);
  block.restraint_positions_b = restraint_positions(topology, params.free_energy ? &Reference::b : &Reference::a,
                                                    system, params, box, restraints.centres_b);
}

/// The longest divisor of 100 steps that leaves `samples` couplings in the time `tau`.
int coupling_interval(double tau, int samples, double time_step) {
  constexpr int longest = 100;
  auto interval = static_cast<int>(std::fmax(std::fmin(tau / (samples * time_step) + 1e-3, longest), 1));
  while (longest % interval != 0) --interval;
  return interval;
}

void set_coupling_intervals(RunParams& params) {
  // These are grompp's counts. An oscillator needs more than a decay, and the noisy pressure more than the temperature.
  ThermostatParams& thermostat = params.thermostat;
  if (thermostat.interval < 0) {
    double tau = HUGE_VAL;
    for (const TemperatureGroup& group : thermostat.groups) tau = group.tau > 0 ? std::min(tau, group.tau) : tau;
    const int samples = thermostat.kind == ThermostatKind::nose_hoover ? 20 : 5;
    thermostat.interval =
        thermostat.kind == ThermostatKind::none ? 0 : coupling_interval(tau, samples, params.time_step);
  }
  BarostatParams& barostat = params.barostat;
  if (barostat.interval < 0) {
    const int samples = barostat.kind == BarostatKind::parrinello_rahman ? 200 : 25;
    barostat.interval =
        barostat.kind == BarostatKind::none ? 0 : coupling_interval(barostat.tau, samples, params.time_step);
  }
}

/// A net force would only be taken out again with the motion of the centre of mass.
void balance_accelerations(const System& system, RunParams& params) {
  if (params.com_removal == ComRemoval::none) return;
  Vec3 force;
  double mass = 0;
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    force += params.accelerations[system.groups(GroupKind::acceleration).of(id)] * atom.a.mass;
    mass += atom.a.mass;
  });
  if (params.walls.count > 0) force.z = 0;
  for (Vec3& acceleration : params.accelerations) acceleration -= force / mass;
}

void set_pme_grid(RunParams& params, const Box& box, double spacing) {
  if (params.nonbonded.coulomb != CoulombKind::ewald && !params.nonbonded.lj_pme) return;
  for (int axis = 0; axis < 3; ++axis) {
    const double stretch = axis == 2 && !params.periodic_z ? params.walls.ewald_z_factor : 1;
    if (params.pme.grid[axis] == 0) params.pme.grid[axis] = pme_grid_points(length(box[axis]) * stretch, spacing);
  }
}

/// Makes the box a region around the particles, which the pair search divides into cells. They may leave it.
void open_the_boundaries(RunParams& params, State& state) {
  Vec3 low = widen(state.positions[0]), high = low;
  for (const Vec3f& position : state.positions) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min<double>(low[axis], position[axis]);
      high[axis] = std::max<double>(high[axis], position[axis]);
    }
  }
  const double cutoff = pair_cutoff(params.nonbonded);
  state.box = {};
  for (int axis = 0; axis < 3; ++axis) state.box[axis][axis] = std::max(high[axis] - low[axis], 4 * cutoff);
  params.open_corner = low;
  params.periodic_z = false;
  params.periodic_molecules = true;  // Nothing is ever to be made whole.
  if (cutoff == no_cutoff) params.pair_list = {.interval = 100, .radius = 2 * no_cutoff, .energy_tolerance = -1};
}

void check_vectors(const std::vector<Vec3f>& vectors, const char* what, int count) {
  require(std::ssize(vectors) == count, "there are {} particles, but {} have a {}", count, vectors.size(), what);
  for (int id = 0; const Vec3f& vector : vectors) {
    require(fits_float(vector.x) && fits_float(vector.y) && fits_float(vector.z), "the {} of particle {} is not finite",
            what, id++);
  }
}

}  // namespace

System prepare(const Topology& topology, const Preparation& preparation, RunParams& params, State& state) {
  check_vectors(state.positions, "position", topology.atom_count());
  if (!state.velocities.empty()) check_vectors(state.velocities, "velocity", topology.atom_count());
  System system = assemble(topology, preparation, params.free_energy.has_value());
  set_groups(topology, preparation, system, params);
  if (!preparation.has_box) open_the_boundaries(params, state);
  check_state(system, params, state);
  set_restraint_positions(topology, system, params, state.box);
  for (const auto& module : params.modules) module->find_atoms(topology);
  set_coupling_intervals(params);
  set_pme_grid(params, state.box, preparation.grid_spacing);
  state.step = params.first_step;
  check_input(system, params, state);

  for (std::size_t group = 0; const double count : degrees_of_freedom(system, params)) {
    params.thermostat.groups[group++].degrees_of_freedom = count;
  }
  balance_accelerations(system, params);
  for (const auto& module : params.modules) module->derive(system, params, state);
  if (preparation.velocity_temperature) {
    state.velocities = maxwell_velocities(system, params, *preparation.velocity_temperature, preparation.velocity_seed);
  }
  return system;
}

}  // namespace octomd
