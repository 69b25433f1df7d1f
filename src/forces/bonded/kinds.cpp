#include "forces/bonded/kinds.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>

#include "base/units.h"
#include "model/perturbation.h"

namespace octomd::bonded {
namespace {

using Kind = InteractionKind;

constexpr int fourier_constant = 3;

double radians(double degrees) { return degrees * std::numbers::pi / 180; }

Parameters pack(std::initializer_list<double> values) {
  Parameters parameters{};
  std::ranges::transform(values, parameters.begin(), [](double value) { return static_cast<float>(value); });
  return parameters;
}

/// V = sum of c_n (-cos phi)^n, with each power written as a sum of cos(m phi).
Parameters ryckaert_bellemans_as_fourier(const ModelParameters& c) {
  return pack({0, 0, 0, c[0] + c[2] / 2 + c[4] * 3 / 8, -(c[1] + c[3] * 3 / 4 + c[5] * 5 / 8), 0, (c[2] + c[4]) / 2, 0,
               -(c[3] / 4 + c[5] * 5 / 16), 0, c[4] / 8, 0, -c[5] / 16});
}

}  // namespace

std::optional<Treatment> treatment_of(InteractionKind kind) {
  using Term = EnergyTerm;
  // clang-format off
  switch (kind) {
    case Kind::bond:                  return {{form_bond, Term::bond}};
    case Kind::g96_bond:              return {{form_g96_bond, Term::g96_bond}};
    case Kind::morse:                 return {{form_morse, Term::morse}};
    case Kind::cubic_bond:            return {{form_cubic_bond, Term::cubic_bond}};
    case Kind::harmonic_potential:    return {{form_bond, Term::harmonic_potential}};
    case Kind::fene_bond:             return {{form_fene_bond, Term::fene_bond}};
    case Kind::restraint_bond:        return {{form_restraint_bond, Term::restraint_bond}};
    case Kind::connection:            return {{form_none, Term::connection}};
    case Kind::angle:                 return {{form_angle, Term::angle}};
    case Kind::g96_angle:             return {{form_g96_angle, Term::g96_angle}};
    case Kind::restricted_angle:      return {{form_restricted_angle, Term::restricted_angle}};
    case Kind::linear_angle:          return {{form_linear_angle, Term::linear_angle}};
    case Kind::cross_bond_bond:       return {{form_cross_bond_bond, Term::cross_bond_bond}};
    case Kind::cross_bond_angle:      return {{form_cross_bond_angle, Term::cross_bond_angle}};
    case Kind::urey_bradley:          return {{form_urey_bradley, Term::urey_bradley}};
    case Kind::quartic_angle:         return {{form_quartic_angle, Term::quartic_angle}};
    case Kind::proper_dihedral:       return {{form_periodic_dihedral, Term::proper_dihedral}};
    case Kind::periodic_improper:     return {{form_periodic_dihedral, Term::periodic_improper}};
    case Kind::improper_dihedral:     return {{form_harmonic_dihedral, Term::improper_dihedral}};
    case Kind::ryckaert_bellemans:    return {{form_fourier_dihedral, Term::ryckaert_bellemans}};
    case Kind::fourier_dihedral:      return {{form_fourier_dihedral, Term::fourier_dihedral}};
    case Kind::restricted_dihedral:   return {{form_restricted_dihedral, Term::restricted_dihedral}};
    case Kind::bending_torsion:       return {{form_bending_torsion, Term::bending_torsion}};
    case Kind::cmap:                  return {{form_cmap, Term::cmap}};
    case Kind::pair_14:
    case Kind::pair_14_with_charges:  return {{form_pair, Term::lj_14}};
    case Kind::pair_nonbonded:        return {{form_pair, Term::lj}};
    case Kind::position_restraint:    return {{form_position_restraint, Term::position_restraint}};
    case Kind::flat_bottom_restraint: return {{form_flat_bottom_restraint, Term::flat_bottom_restraint}};
    case Kind::distance_restraint:    return {{form_distance_restraint, Term::distance_restraint}};
    case Kind::angle_restraint:       return {{form_angle_restraint, Term::angle_restraint}};
    case Kind::angle_restraint_z:     return {{form_angle_restraint_z, Term::angle_restraint_z}};
    case Kind::dihedral_restraint:    return {{form_harmonic_dihedral, Term::dihedral_restraint}};
    default:                          return std::nullopt;
  }
  // clang-format on
}

TimeScale time_scale_of(InteractionKind kind, const MultipleTimeStepping& stepping) {
  const auto within = [&](Kind first, Kind last) { return kind >= first && kind <= last; };
  const bool is_angle = within(Kind::angle, Kind::linear_angle) || within(Kind::urey_bradley, Kind::quartic_angle);
  const bool slow =
      (stepping.angles && is_angle) ||
      (stepping.dihedrals && (within(Kind::proper_dihedral, Kind::cmap) || kind == Kind::tabulated_dihedral)) ||
      (stepping.pairs && within(Kind::pair_14, Kind::pair_nonbonded));
  return slow && stepping.factor > 1 ? TimeScale::slow : TimeScale::fast;
}

std::vector<bool> perturbed_atoms(const System& system, const RunParams& params) {
  std::vector<bool> perturbed;
  if (params.free_energy)
    system.for_each_atom([&](const Atom& atom, AtomId) { perturbed.push_back(is_perturbed(atom)); });
  return perturbed;
}

bool depends_on_lambda(const Interaction& interaction, const System& system, const std::vector<bool>& perturbed,
                       AtomId first_atom) {
  if (perturbed.empty()) return false;
  const auto touches = [&](int n) { return perturbed[first_atom + interaction.atoms[n]]; };
  const InteractionParams& values = system.interaction_params[interaction.params];
  // A reference may differ between the states for any one copy of a molecule.
  return values.a != values.b || interaction.kind == Kind::position_restraint ||
         (interaction.kind == Kind::pair_14 && (touches(0) || touches(1)));
}

double coulomb_factor(const RunParams& params) {
  return params.nonbonded.epsilon_r == 0 ? 0 : units::coulomb / params.nonbonded.epsilon_r;
}

Parameters convert(InteractionKind kind, const ModelParameters& values, const System& system, const RunParams& params) {
  const double a = values[0], b = values[1], c = values[2], d = values[3], e = values[4], f = values[5];
  switch (kind) {
    case Kind::angle:
    case Kind::urey_bradley:
    case Kind::quartic_angle:
    case Kind::proper_dihedral:
    case Kind::periodic_improper:
    case Kind::angle_restraint:
    case Kind::angle_restraint_z:
      return pack({radians(a), b, c, d, e, f});
    case Kind::restricted_angle:
    case Kind::restricted_dihedral:
      return pack({std::cos(radians(a)), b});
    case Kind::improper_dihedral:
      return pack({radians(a), b});
    case Kind::dihedral_restraint:
      return pack({radians(a), c, radians(b)});
    case Kind::ryckaert_bellemans:
    case Kind::fourier_dihedral:
      return ryckaert_bellemans_as_fourier(values);
    case Kind::cmap: {
      const auto grid = system.cmaps.begin() + static_cast<int>(a);
      double first_point = 0;
      std::for_each(system.cmaps.begin(), grid, [&](const CmapGrid& other) { first_point += other.size * other.size; });
      return pack({first_point, static_cast<double>(grid->size)});
    }
    case Kind::pair_14:
      return pack({a, b, coulomb_factor(params) * system.fudge_qq});
    case Kind::pair_14_with_charges:
      return pack({a, b, 0, coulomb_factor(params) * c * d * e});
    case Kind::pair_nonbonded:
      return pack({a, b, 0, coulomb_factor(params) * c * d});
    case Kind::flat_bottom_restraint: {
      const Vec3f axes = flat_bottom_axes(a).value_or(Vec3f{});
      return pack({axes.x, axes.y, axes.z, b, 0, 0, 0, c});
    }
    case Kind::distance_restraint: {
      constexpr int always_conservative = 2;
      const bool conservative = !params.restraints.distance_weights_equal || f == always_conservative;
      return pack({a, b, c, d * params.restraints.distance_force_constant, 0, 0, conservative ? 1.0 : 0.0});
    }
    default:
      return pack({a, b, c, d, e, f});
  }
}

std::optional<Parameters> periodic_as_fourier(const ModelParameters& values) {
  const double phase = radians(values[2] < 0 ? -values[0] : values[0]);
  const double k = values[1];
  if (std::abs(values[2]) > static_cast<double>(max_harmonics)) return std::nullopt;
  const int n = std::abs(static_cast<int>(values[2]));
  Parameters parameters = pack({0, 0, 0, n == 0 ? k * (1 + std::cos(phase)) : k});
  if (n > 0) {
    parameters[fourier_constant + 2 * n - 1] = static_cast<float>(k * std::cos(phase));
    parameters[fourier_constant + 2 * n] = static_cast<float>(k * std::sin(phase));
  }
  return parameters;
}

std::optional<Vec3f> flat_bottom_axes(double geometry) {
  // A sphere, a cylinder along z, three layers, and cylinders along x, y and z.
  constexpr std::array<Vec3f, 8> axes{
      {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
  if (geometry >= 1 && geometry <= axes.size()) return axes[static_cast<int>(geometry) - 1];
  return std::nullopt;
}

void set_reference(Parameters& parameters, Vec3f reference, AtomId atom, const std::vector<Vec3>& centres,
                   const System& system, const RunParams& params) {
  const ReferenceScaling scaling = params.restraints.scaling;
  Vec3f fractions = scaling == ReferenceScaling::all ? reference : Vec3f{};
  if (scaling == ReferenceScaling::centre_of_mass) {
    fractions = narrow(centres.at(centres.size() > 1 ? system.groups(GroupKind::com_removal).of(atom) : 0));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const bool periodic = axis < 2 || params.periodic_z;
    parameters[4 + axis] = periodic && scaling == ReferenceScaling::all ? 0 : reference[axis];
    parameters[8 + axis] = periodic ? fractions[axis] : 0;
  }
}

}  // namespace octomd::bonded
