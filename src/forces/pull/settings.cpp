#include "forces/pull/settings.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "forces/pull/layout.h"
#include "model/expression.h"
#include "model/require.h"
#include "model/run_params.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "model/topology.h"

namespace octomd {
namespace {

PullCoordinate take_pull_coordinate(Settings& settings, int number) {
  using Geometry = PullCoordinate::Geometry;
  const auto key = [&](const char* name) { return text("pull-coord{}-{}", number, name); };
  PullCoordinate coordinate;
  settings.take_choice(key("type"), {"umbrella", "constant-force", "flat-bottom", "flat-bottom-high"},
                       coordinate.potential);
  settings.take_choice(key("geometry"),
                       {"distance", "direction", "cylinder", "direction-periodic", "direction-relative", "angle",
                        "dihedral", "angle-axis", "transformation"},
                       coordinate.geometry);
  coordinate.groups = settings.integers(key("groups"));
  coordinate.expression = settings.word(key("expression")).value_or("");
  require(coordinate.is_transformation() || !coordinate.groups.empty(), "{} is not given", key("groups"));
  if (const std::vector<bool> axes = settings.letters(key("dim")); !axes.empty()) {
    require(axes.size() == 3 && std::ranges::count(axes, true) > 0, "{} needs Y or N three times, and a Y", key("dim"));
    std::ranges::copy(axes, coordinate.axes.begin());
  }
  coordinate.origin = settings.vector(key("origin"));
  const Vec3 direction = settings.vector(key("vec"));
  const Geometry geometry = coordinate.geometry;
  if (geometry == Geometry::direction || geometry == Geometry::cylinder || geometry == Geometry::direction_periodic ||
      geometry == Geometry::angle_axis) {
    require(length(direction) > 0, "this geometry needs {}", key("vec"));
    coordinate.direction = direction / length(direction);
  }
  settings.take(key("init"), coordinate.initial);
  settings.take(key("rate"), coordinate.rate);
  settings.take(key("k"), coordinate.k_a);
  coordinate.k_b = coordinate.k_a;
  settings.take(key("kB"), coordinate.k_b);
  coordinate.starts_here = settings.flag(key("start"));
  return coordinate;
}

Vec3 centre_of(const PullGroup& group, const std::vector<double>& masses, const State& state) {
  if (group.atoms.size() == 1) return widen(state.positions[group.atoms[0]]);
  const Vec3 anchor = widen(state.positions[group.reference_atom]);
  Vec3 sum;
  double total = 0;
  for (int k = 0; const AtomId atom : group.atoms) {
    const double weight = group.weight(k++) * masses[atom];
    sum += nearest_image(state.box, widen(state.positions[atom]) - anchor) * weight;
    total += weight;
  }
  return anchor + sum / total;
}

std::vector<double> masses_of(const System& system) {
  std::vector<double> masses;
  system.for_each_atom([&](const Atom& atom, AtomId) { masses.push_back(atom.a.mass); });
  return masses;
}

}  // namespace

bool PullCoordinate::follows_time() const {
  return is_transformation() && std::ranges::count(parse_expression(expression, std::numeric_limits<int>::max()),
                                                   formula_global, &FormulaNode::operation) > 0;
}

PullParams PullParams::take(Settings& settings) {
  PullParams pull;
  int group_count = 1, coordinate_count = 1;
  settings.take("pull-ngroups", group_count);
  settings.take("pull-ncoords", coordinate_count);
  require(group_count > 0 && coordinate_count > 0, "pull-ngroups and pull-ncoords must be positive");
  pull.groups = {{}};
  for (int number = 1; number <= group_count; ++number) {
    const std::optional<std::string> name = settings.word(text("pull-group{}-name", number));
    require(name.has_value(), "pull-group{}-name is not given", number);
    int anchor = 0;
    settings.take_interval(text("pull-group{}-pbcatom", number), anchor);
    pull.groups.push_back({.weights = settings.numbers(text("pull-group{}-weights", number)),
                           .reference_atom = anchor - 1,
                           .name = name.value_or("")});
  }
  for (int number = 1; number <= coordinate_count; ++number) {
    pull.coordinates.push_back(take_pull_coordinate(settings, number));
  }
  pull.position_interval = pull.force_interval = 50;
  settings.take("pull-cylinder-r", pull.cylinder_radius);
  settings.take_interval("pull-nstxout", pull.position_interval);
  settings.take_interval("pull-nstfout", pull.force_interval);
  pull.follows_previous_centre = settings.flag("pull-pbc-ref-prev-step-com");
  pull.print_centres = settings.flag("pull-print-com");
  pull.print_reference = settings.flag("pull-print-ref-value");
  pull.print_components = settings.flag("pull-print-components");
  pull.averages_positions = settings.flag("pull-xout-average");
  pull.averages_forces = settings.flag("pull-fout-average");
  return pull;
}

std::size_t PullParams::reading_count() const { return coordinates.size() * pull_entry_count; }

bool PullParams::is_constrained(int group) const {
  return std::ranges::any_of(coordinates, [&](const PullCoordinate& coordinate) {
    return coordinate.is_constraint() && std::ranges::count(coordinate.groups, group) > 0;
  });
}

std::array<bool, 3> PullParams::axes_of(int group) const {
  std::array<bool, 3> axes{};
  for (const PullCoordinate& coordinate : coordinates) {
    if (std::ranges::count(coordinate.groups, group) > 0)
      std::ranges::transform(axes, coordinate.axes, axes.begin(), std::logical_or());
  }
  return axes;
}

void PullParams::check(const System& system, const RunParams& /*params*/) const {
  const std::vector<double> masses = masses_of(system);
  const auto is_atom = [&](int atom) { return atom >= 0 && atom < std::ssize(masses); };
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const PullGroup& group = groups[index];
    require(std::ranges::all_of(group.atoms, is_atom) && (!group.has_reference_atom() || is_atom(group.reference_atom)),
            "pull group {} has an atom that is not there", index);
    require(group.weights.empty() || group.weights.size() == group.atoms.size(),
            "the weights of pull group {} do not match its atoms", index);
    double mass = 0;
    for (int k = 0; k < std::ssize(group.atoms); ++k) mass += group.weight(k) * masses[group.atoms[k]];
    const int number = static_cast<int>(index);
    require(mass != 0 || group.atoms.empty() || (group.atoms.size() == 1 && !is_constrained(number)),
            "pull group {} has no mass", index);
    require(!group.has_cosine_weights() || (group.weights.empty() && std::ranges::count(axes_of(number), true) <= 1),
            "pull group {} has cosine weighting, so it can have no other weights, and only one Y in pull-coord-dim",
            index);
  }
  for (int earlier = -1; const PullCoordinate& coordinate : coordinates) {
    ++earlier;
    if (coordinate.is_transformation()) {
      require(coordinate.groups.empty(), "pull coordinate {} is a transformation, so it can have no groups",
              earlier + 1);
      parse_expression(coordinate.expression, earlier);
      continue;
    }
    using Geometry = PullCoordinate::Geometry;
    const Geometry geometry = coordinate.geometry;
    const std::vector<int>& members = coordinate.groups;
    const bool has_two_vectors = geometry == Geometry::angle || geometry == Geometry::direction_relative;
    const std::size_t count = geometry == Geometry::dihedral ? 6 : has_two_vectors ? 4 : 2;
    require(members.size() == count &&
                std::ranges::all_of(members, [&](int group) { return group >= 0 && group < std::ssize(groups); }),
            "the groups of a pull coordinate do not match its geometry");
    for (std::size_t member = 1; member < count; member += 2) {
      require(!groups[members[member]].atoms.empty(), "an absolute reference must come first in pull-coord-groups");
    }
    require(geometry != Geometry::cylinder || (cylinder_radius > 0 && fits_float(cylinder_radius)),
            "pull-cylinder-r is {:g}, but must be positive", cylinder_radius);
  }
}

std::vector<std::string> PullParams::unsupported(const System& /*system*/, const RunParams& params) const {
  using Geometry = PullCoordinate::Geometry;
  std::vector<std::string> names;
  const auto refuse_if = [&](bool holds, const char* name) {
    if (holds && std::ranges::count(names, name) == 0) names.emplace_back(name);
  };
  const auto has_cosine_weights = [&](int group) {
    return group >= 0 && group < std::ssize(groups) && groups[group].has_cosine_weights();
  };
  for (const PullCoordinate& coordinate : coordinates) {
    const Geometry geometry = coordinate.geometry;
    refuse_if((coordinate.is_constraint() || geometry == Geometry::cylinder) &&
                  std::ranges::any_of(coordinate.groups, has_cosine_weights),
              "cosine weighting in a pull constraint or cylinder");
    if (!coordinate.is_constraint()) continue;
    refuse_if(
        geometry != Geometry::distance && geometry != Geometry::direction && geometry != Geometry::direction_periodic,
        "pull constraints on other geometries than distance, direction and direction-periodic");
    refuse_if(params.traits().minimises, "pull constraints in a minimisation");
    refuse_if(params.multiple_time_stepping.factor > 1, "pull constraints with mts");
    refuse_if(std::ranges::any_of(params.frozen_axes, [](auto axes) { return axes != std::array<bool, 3>{}; }),
              "pull constraints with freeze groups");
    const std::vector<TemperatureGroup>& baths = params.thermostat.groups;
    refuse_if(params.traits().is_stochastic &&
                  std::ranges::any_of(baths, [&](const auto& bath) { return bath.tau != baths[0].tau; }),
              "pull constraints with sd and several values of tau-t");
  }
  std::vector<int> constrained;
  for (int index = 0; index < std::ssize(groups); ++index) {
    if (is_constrained(index))
      constrained.insert(constrained.end(), groups[index].atoms.begin(), groups[index].atoms.end());
  }
  std::ranges::sort(constrained);
  refuse_if(std::ranges::adjacent_find(constrained) != constrained.end(),
            "pull constraints on groups that share atoms");
  return names;
}

void PullParams::find_atoms(const Topology& topology) {
  for (std::size_t index = 1; index < groups.size(); ++index) {
    PullGroup& group = groups[index];
    group.atoms = topology.group(group.name, text("pull-group{}-name", index));
    if (group.reference_atom < 0) group.reference_atom = group.atoms[(group.atoms.size() - 1) / 2];
  }
}

void PullParams::derive(const System& system, const RunParams& params, const State& state) {
  const std::vector<double> masses = masses_of(system);
  for (int number = 0; PullCoordinate & coordinate : coordinates) {
    ++number;
    if (!std::exchange(coordinate.starts_here, false)) continue;
    const bool is_distance = coordinate.geometry == PullCoordinate::Geometry::distance;
    require(is_distance || coordinate.geometry == PullCoordinate::Geometry::direction,
            "pull-coord{}-start needs the geometry distance or direction", number);
    const auto centre = [&](int member) {
      const PullGroup& group = groups[coordinate.groups[member]];
      return group.atoms.empty() ? coordinate.origin : centre_of(group, masses, state);
    };
    Vec3 separation = nearest_image(state.box, centre(1) - centre(0));
    for (int axis = 0; axis < 3; ++axis) separation[axis] *= coordinate.axes[axis] ? 1 : 0;
    coordinate.initial += (is_distance ? length(separation) : dot(separation, coordinate.direction)) -
                          coordinate.rate * params.time_at(params.first_step);
  }
}

void PullParams::change(Settings& settings) {
  int number = 0;
  for (PullCoordinate& coordinate : coordinates) {
    settings.take(text("pull-coord{}-init", ++number), coordinate.initial);
    settings.take(text("pull-coord{}-rate", number), coordinate.rate);
    const bool has_one_constant = coordinate.k_a == coordinate.k_b;
    settings.take(text("pull-coord{}-k", number), coordinate.k_a);
    if (has_one_constant) coordinate.k_b = coordinate.k_a;
  }
}

void PullParams::add_potential_to(Fingerprint& fingerprint) const {
  fingerprint.add(cylinder_radius, follows_previous_centre);
  for (const PullGroup& group : groups) fingerprint.add(group.atoms, group.weights, group.reference_atom);
  for (const PullCoordinate& c : coordinates) {
    fingerprint.add(c.potential, c.geometry, c.groups, c.axes, c.origin, c.direction, c.initial, c.rate, c.k_a, c.k_b);
    fingerprint.add(std::vector(c.expression.begin(), c.expression.end()));
  }
}

void PullParams::add_followed_atoms_to(Fingerprint& fingerprint) const {
  if (!follows_previous_centre) return;
  for (const PullGroup& group : groups) fingerprint.add(group.atoms, group.weights);
}

std::vector<int> PullParams::moved_atoms() const {
  std::vector<int> atoms;
  if (std::ranges::none_of(coordinates, &PullCoordinate::is_constraint)) return atoms;
  // The constraints look at all groups again after the update.
  for (const PullGroup& group : groups) {
    atoms.insert(atoms.end(), group.atoms.begin(), group.atoms.end());
    if (group.has_reference_atom()) atoms.push_back(group.reference_atom);
  }
  return atoms;
}

bool PullParams::changes_in_time() const {
  return std::ranges::any_of(
      coordinates, [](const PullCoordinate& coordinate) { return coordinate.rate != 0 || coordinate.follows_time(); });
}

}  // namespace octomd
