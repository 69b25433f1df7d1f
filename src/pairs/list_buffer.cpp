// The model follows Pall and Hess, Comput. Phys. Commun. 184, 2641 (2013). Pairs start evenly spread beyond the list
// radius R and fly freely. Those that end at a distance r inside the cut-off are missed, and their number in a shell
// is 4 pi R^2 dr times the density times the chance of approaching by more than R - r. The errors are the integrals of
// their energy and their virial, summed over kinds of pair without letting the kinds cancel.
#include "pairs/list_buffer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/units.h"
#include "pairs/cut_potentials.h"
#include "pairs/mobility.h"

namespace octomd {

constexpr double buffer_resolution = 0.001;

/// Atoms that are alike enough to be treated as one.
struct AtomKind {
  int lj_type = 0;
  double charge = 0;
  double share = 0;  ///< Of all atoms.
};

struct MobilityClass {
  Mobility mobility;
  std::vector<AtomKind> kinds;
};

namespace {

/// Values within a factor of 1.2 or so get the same number.
long logarithmic_bin(double value) { return std::lround(5 * std::log(value + 1e-12)); }

std::vector<MobilityClass> classify_atoms(const System& system) {
  struct Sums {
    double share = 0;
    Mobility mobility;
    std::map<std::pair<int, long>, AtomKind> kinds;
  };
  std::map<std::tuple<long, long, long>, Sums> classes;
  std::vector<double> copies(system.molecule_types.size());
  for (const MoleculeBlock& block : system.blocks) copies[block.type] += block.count;
  const int atom_count = system.atom_count();

  for (std::size_t type = 0; type < copies.size(); ++type) {
    if (copies[type] == 0) continue;
    const MoleculeType& molecule = system.molecule_types[type];
    const std::vector<Mobility> atoms = mobilities(system, molecule);
    const double share = copies[type] / atom_count;
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
      const auto [inverse_mass, arm, inverse_inertia] = atoms[atom];
      Sums& sums = classes[{logarithmic_bin(inverse_mass), logarithmic_bin(arm), logarithmic_bin(inverse_inertia)}];
      sums.share += share;
      sums.mobility.inverse_mass += share * inverse_mass;
      sums.mobility.arm += share * arm;
      sums.mobility.inverse_inertia += share * inverse_inertia;
      const AtomState& state = molecule.atoms[atom].a;
      AtomKind& kind = sums.kinds[{state.lj_type, std::lround(10 * state.charge)}];
      kind = {state.lj_type, kind.charge + share * state.charge, kind.share + share};
    }
  }

  std::vector<MobilityClass> result;
  for (const auto& [key, sums] : classes) {
    const Mobility& m = sums.mobility;
    result.push_back({{m.inverse_mass / sums.share, m.arm / sums.share, m.inverse_inertia / sums.share}});
    for (const auto& [_, kind] : sums.kinds) {
      result.back().kinds.push_back({kind.lj_type, kind.charge / kind.share, kind.share});
    }
  }
  return result;
}

/// The c6, c12 and product of charges of the pairs between two classes, times their shares. Pairs whose three are in
/// nearly the same proportion err in the same direction, and are added up. That bounds the work for any number of
/// types.
std::vector<Vec3> pair_strengths(const System& system, const MobilityClass& first, const MobilityClass& second) {
  std::vector<Vec3> strengths;
  std::unordered_map<int, std::size_t> places;
  const auto octave = [](double ratio) { return 2 * std::clamp(std::ilogb(ratio), -100, 100) + (ratio < 0 ? 1 : 0); };
  for (const AtomKind& i : first.kinds) {
    for (const AtomKind& j : second.kinds) {
      const LennardJones& lj = system.lj(i.lj_type, j.lj_type);
      const Vec3 pair{lj.c6, lj.c12, i.charge * j.charge};
      const double unit = lj.c6 != 0 ? lj.c6 : lj.c12 != 0 ? 1e3 * lj.c12 : pair.z;
      if (unit == 0) continue;
      const int proportion = 2 * (512 * octave(pair.y / unit) + octave(pair.z / unit)) + (lj.c6 == 0 ? 1 : 0);
      const auto [place, is_new] = places.try_emplace(proportion, strengths.size());
      if (is_new) strengths.emplace_back();
      strengths[place->second] += pair * std::copysign(i.share * j.share, unit);
    }
  }
  return strengths;
}

/// One list for each pair of classes.
std::vector<std::vector<Vec3>> pair_strengths(const System& system, const std::vector<MobilityClass>& classes) {
  std::vector<std::vector<Vec3>> all;
  for (std::size_t a = 0; a < classes.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      all.push_back(pair_strengths(system, classes[a], classes[b]));
      for (Vec3& strength : all.back()) strength *= a == b ? 0.5 : 1.0;
    }
  }
  return all;
}

/// The share of the pairs beyond the radius that a list of clusters leaves out. Just beyond it, that is the one pair
/// of each entry that is closest. The exponent and the factor are fitted to counts of missed pairs in water, where the
/// share grows with the distance.
double unlisted_share(int pairs_per_entry) { return std::min(1.3 * std::pow(pairs_per_entry, -0.9), 1.0); }

double unlisted_coulomb_share(ClusterShape shape) { return unlisted_share(shape.i_atoms * shape.j_atoms); }

double unlisted_lj_share(ClusterShape shape) {
  return unlisted_share(shape.i_atoms * shape.j_atoms / (shape.lj_excess > 0 ? 2 : 1));
}

/// The integral over the distances inside `cutoff` of a function times the chance of getting there from `radius`, times
/// the area of that sphere.
template <typename Function>
Vec3 integrate_missed(const Approach& approach, double radius, double cutoff, Function function) {
  // Atoms do not fly through each other, and the repulsion would swamp all else.
  const double depth = std::min(approach.reach() - (radius - cutoff), cutoff / 2);
  Vec3 sum;
  if (depth <= 0) return sum;
  const int count = std::max(static_cast<int>(depth / approach.bin_width()), 8);
  for (int k = 0; k < count; ++k) {
    const double r = cutoff - (k + 0.5) * depth / count;
    sum += function(r) * approach.chance_beyond(radius - r);
  }
  return sum * (4 * std::numbers::pi * radius * radius * depth / count);
}

}  // namespace

double friction_time(const RunParams& params) {
  const std::vector<TemperatureGroup>& groups = params.thermostat.groups;
  if (!params.traits().is_stochastic || groups.empty()) return 0;
  const auto [least, most] = std::ranges::minmax_element(groups, {}, &TemperatureGroup::tau);
  return least->tau > 0 ? most->tau : 0;
}

double highest_reference_temperature(const RunParams& params) {
  const bool is_coupled = params.thermostat.kind != ThermostatKind::none || params.traits().is_stochastic;
  double highest = 0;
  for (const TemperatureGroup& group : params.thermostat.groups) {
    if (!is_coupled || group.tau < 0) continue;
    const std::vector<double>& schedule = group.annealing.temperatures;
    highest = std::max(highest, schedule.empty() ? group.temperature : std::ranges::max(schedule));
  }
  return highest;
}

double kinetic_temperature(const System& system, const RunParams& params, double kinetic_energy) {
  double degrees_of_freedom = 0;
  for (const TemperatureGroup& group : params.thermostat.groups) degrees_of_freedom += group.degrees_of_freedom;
  if (degrees_of_freedom == 0) degrees_of_freedom = 3.0 * system.atom_count();
  return 2 * kinetic_energy / (units::boltzmann * degrees_of_freedom);
}

double expected_temperature(const System& system, const RunParams& params, const State& state) {
  double kinetic = 0;
  if (!state.velocities.empty()) {
    system.for_each_atom([&](const Atom& atom, AtomId id) {
      kinetic += atom.a.mass * dot(widen(state.velocities[id]), widen(state.velocities[id])) / 2;
    });
  }
  const double present = kinetic_temperature(system, params, kinetic);
  const double target = highest_reference_temperature(params);
  const double temperature = present > temperature_fluctuation * target ? present : target;
  // A system at rest says nothing of how fast its forces will make it.
  constexpr double room_temperature = 300;
  return temperature < 1 ? room_temperature : temperature;
}

struct BufferEstimator::Model {
  /// One for each pair of classes, in the order of `strengths`.
  std::vector<Approach> approaches(double age_steps) const {
    const double time = age_steps * time_step;
    const double x = friction == 0 ? 0 : time / friction;
    const double damping = x < 1e-4 ? 1 : 2 * (x + std::expm1(-x)) / (x * x);
    std::vector<Approach> result;
    for (std::size_t a = 0; a < classes.size(); ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        result.emplace_back(classes[a].mobility, classes[b].mobility, thermal_energy * time * time * damping);
      }
    }
    return result;
  }

  /// `integrals(approach)` gives what is missed for unit c6, c12 and charges.
  template <typename Integrals>
  double missed_per_atom(const std::vector<Approach>& pairs, Integrals integrals) const {
    double sum = 0;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      const Vec3 unit = integrals(pairs[k]);
      for (const Vec3& strength : strengths[k]) sum += std::abs(dot(unit, strength));
    }
    return density * sum;
  }

  double energy_error(const std::vector<Approach>& pairs, double radius, ClusterShape shape) const {
    const auto lj = [&](double r) { return Vec3{potentials.dispersion(r).energy, potentials.repulsion(r).energy, 0}; };
    const auto coulomb = [&](double r) { return Vec3{0, 0, potentials.coulomb(r)}; };
    return missed_per_atom(pairs, [&](const Approach& approach) {
      return integrate_missed(approach, radius, potentials.lj_cutoff(), lj) * unlisted_lj_share(shape) +
             integrate_missed(approach, radius - shape.lj_excess, potentials.coulomb_cutoff(), coulomb) *
                 unlisted_coulomb_share(shape);
    });
  }

  /// In bar. It leaves Coulomb out, as the tolerance does: missed charges of both signs cancel.
  double pressure_error(const std::vector<Approach>& pairs, double radius) const {
    const auto lj = [&](double r) {
      return Vec3{potentials.dispersion(r).force, potentials.repulsion(r).force, 0} * (r * r);
    };
    const double virial = missed_per_atom(pairs, [&](const Approach& approach) {
      return integrate_missed(approach, radius, potentials.lj_cutoff(), lj);
    });
    return virial * density / 3 * units::bar;
  }

  CutPotentials potentials;
  PairListParams tolerances;
  std::vector<MobilityClass> classes;
  std::vector<std::vector<Vec3>> strengths;
  double density = 0, thermal_energy = 0, time_step = 0, friction = 0;
};

BufferEstimator::BufferEstimator(const System& system, const RunParams& params, const Splitting& splitting,
                                 double temperature, double density)
    : model_(std::make_unique<Model>(Model{
          .potentials = {params, splitting},
          .tolerances = params.pair_list,
          .classes = classify_atoms(system),
          .strengths = pair_strengths(system, classify_atoms(system)),
          .density = density,
          .thermal_energy = units::boltzmann * temperature,
          .time_step = params.time_step,
          .friction = friction_time(params),
      })) {}

BufferEstimator::BufferEstimator(BufferEstimator&& other) noexcept = default;
BufferEstimator::~BufferEstimator() = default;

double BufferEstimator::radius(int lifetime_steps, ClusterShape shape) const {
  const auto [known, is_new] = radii_.try_emplace({lifetime_steps, shape});
  if (is_new) known->second = find_radius(lifetime_steps, shape);
  return known->second;
}

double BufferEstimator::find_radius(int lifetime_steps, ClusterShape shape) const {
  const Model& model = *model_;
  const double cutoff = std::max(model.potentials.lj_cutoff(), model.potentials.coulomb_cutoff());
  if (lifetime_steps <= 0) return cutoff;

  // The pressure error is averaged over the list's life by trapezoids, which overestimate so convex a function.
  constexpr int age_count = 4;
  std::vector<std::vector<Approach>> ages;
  for (int k = 1; k <= age_count; ++k) ages.push_back(model.approaches(1.0 * lifetime_steps * k / age_count));
  const double steps = lifetime_steps + 1.0;

  const auto is_enough = [&](double radius) {
    const double drift = model.energy_error(ages.back(), radius, shape) / (steps * model.time_step);
    if (drift > model.tolerances.energy_tolerance) return false;
    if (model.tolerances.pressure_tolerance <= 0) return true;
    const double interval = 1.0 * lifetime_steps / age_count;
    double sum = (interval + 1) / 2 * model.pressure_error(ages.back(), radius);
    for (int k = 0; k + 1 < age_count; ++k) sum += interval * model.pressure_error(ages[k], radius);
    return unlisted_lj_share(shape) * sum / steps <= model.tolerances.pressure_tolerance;
  };

  double reach = 0;
  for (const Approach& approach : ages.back()) reach = std::max(reach, approach.reach());
  int too_small = -1, enough = static_cast<int>(std::fmin(reach / buffer_resolution, 1e6)) + 1;
  while (enough - too_small > 1) {
    const int middle = (too_small + enough) / 2;
    (is_enough(cutoff + middle * buffer_resolution) ? enough : too_small) = middle;
  }
  return cutoff + enough * buffer_resolution;
}

}  // namespace octomd
