#include "model/interaction_forms.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

constexpr bool with_b = true;

constexpr auto interaction_forms = std::to_array<InteractionForm>({
    {InteractionKind::bond, "bond", 2, "r0 k", with_b},
    {InteractionKind::g96_bond, "g96-bond", 2, "r0 k", with_b},
    {InteractionKind::morse, "morse", 2, "r0 depth beta", with_b},
    {InteractionKind::cubic_bond, "cubic-bond", 2, "r0 k k-cubic"},
    {InteractionKind::harmonic_potential, "harmonic-potential", 2, "r0 k", with_b},
    {InteractionKind::fene_bond, "fene-bond", 2, "r-max k"},
    {InteractionKind::restraint_bond, "restraint-bond", 2, "low up1 up2 k", with_b},
    {InteractionKind::connection, "connection", 2, ""},
    {InteractionKind::angle, "angle", 3, "theta0 k", with_b},
    {InteractionKind::g96_angle, "g96-angle", 3, "theta0 k", with_b},
    {InteractionKind::restricted_angle, "restricted-angle", 3, "theta0 k"},
    {InteractionKind::linear_angle, "linear-angle", 3, "a k", with_b},
    {InteractionKind::cross_bond_bond, "cross-bond-bond", 3, "r1 r2 k"},
    {InteractionKind::cross_bond_angle, "cross-bond-angle", 3, "r1 r2 r3 k"},
    {InteractionKind::urey_bradley, "urey-bradley", 3, "theta0 k r13 k-ub", with_b},
    {InteractionKind::quartic_angle, "quartic-angle", 3, "theta0 c0 c1 c2 c3 c4"},
    {InteractionKind::proper_dihedral, "proper-dihedral", 4, "phi0 k multiplicity", with_b},
    {InteractionKind::periodic_improper, "periodic-improper", 4, "phi0 k multiplicity", with_b},
    {InteractionKind::improper_dihedral, "improper-dihedral", 4, "xi0 k", with_b},
    {InteractionKind::ryckaert_bellemans, "ryckaert-bellemans", 4, "c0 c1 c2 c3 c4 c5", with_b},
    {InteractionKind::fourier_dihedral, "fourier-dihedral", 4, "c1 c2 c3 c4", with_b},
    {InteractionKind::restricted_dihedral, "restricted-dihedral", 4, "phi0 k"},
    {InteractionKind::bending_torsion, "bending-torsion", 4, "k a0 a1 a2 a3 a4"},
    {InteractionKind::cmap, "cmap", 5, "map"},
    {InteractionKind::pair_14, "pair", 2, "c6 c12", with_b},
    {InteractionKind::pair_14_with_charges, "pair-with-charges", 2, "c6 c12 q1 q2 fudge-qq"},
    {InteractionKind::pair_nonbonded, "pair-nonbonded", 2, "c6 c12 q1 q2"},
    {InteractionKind::position_restraint, "position-restraint", 1, "x y z kx ky kz", with_b},
    {InteractionKind::flat_bottom_restraint, "flat-bottom-restraint", 1, "x y z geometry r k"},
    {InteractionKind::distance_restraint, "distance-restraint", 2, "low up1 up2 factor label type"},
    {InteractionKind::angle_restraint, "angle-restraint", 4, "theta0 k multiplicity", with_b},
    {InteractionKind::angle_restraint_z, "angle-restraint-z", 2, "theta0 k multiplicity", with_b},
    {InteractionKind::dihedral_restraint, "dihedral-restraint", 4, "phi0 dphi k", with_b},
    {InteractionKind::constraint, "constraint", 2, "length", with_b},
    {InteractionKind::constraint_unconnected, "constraint-unconnected", 2, "length", with_b},
    {InteractionKind::settle, "settle", 3, "d-oh d-hh"},
    {InteractionKind::site_1, "site-1", 2, ""},
    {InteractionKind::site_2, "site-2", 3, "a"},
    {InteractionKind::site_2fd, "site-2fd", 3, "d"},
    {InteractionKind::site_3, "site-3", 4, "a b"},
    {InteractionKind::site_3fd, "site-3fd", 4, "a d"},
    {InteractionKind::site_3fad, "site-3fad", 4, "theta d"},
    {InteractionKind::site_3out, "site-3out", 4, "a b c"},
    {InteractionKind::site_4fd, "site-4fd", 5, "a b d"},
    {InteractionKind::site_4fdn, "site-4fdn", 5, "a b c"},
    {InteractionKind::site_2frame, "site-2frame", 3, "x y z o2 x2 y2"},
    {InteractionKind::site_3frame, "site-3frame", 4, "x y z o2 x2 y2 o3 x3 y3"},
    {InteractionKind::site_4frame, "site-4frame", 5, "x y z o2 x2 y2 o3 x3 y3 o4 x4 y4"},
    {InteractionKind::site_n, "site-n", 2, "weight"},
});

}  // namespace

int InteractionForm::parameter_count() const {
  return parameters.empty() ? 0 : static_cast<int>(std::ranges::count(parameters, ' ')) + 1;
}

std::string_view InteractionForm::parameter_name(int index) const {
  std::string_view rest = parameters;
  for (; index > 0; --index) rest.remove_prefix(rest.find(' ') + 1);
  return rest.substr(0, rest.find(' '));
}

const InteractionForm& form_named(std::string_view name) {
  const auto* found = std::ranges::find(interaction_forms, name, &InteractionForm::name);
  if (found != interaction_forms.end()) return *found;
  std::string names = "there are";
  for (const InteractionForm& form : interaction_forms) names += text(" {}", form.name);
  throw Error(ErrorKind::usage, text("'{}' is no kind of interaction", name), names);
}

std::array<double, max_interaction_parameters> stored_parameters(InteractionKind kind, std::span<const double> given) {
  std::array<double, max_interaction_parameters> values{};
  std::ranges::copy(given, values.begin());
  const double a = values[0], b = values[1], c = values[2], d = values[3];
  const double angle = a * std::numbers::pi / 180;
  switch (kind) {
    case InteractionKind::g96_bond:
      return {a * a, b};
    case InteractionKind::g96_angle:
      return {std::cos(angle), b};
    case InteractionKind::fourier_dihedral:
      return {b + (a + c) / 2, (3 * c - a) / 2, 4 * d - b, -2 * c, -4 * d};
    case InteractionKind::site_3fad:
      return {b * std::cos(angle), b * std::sin(angle)};
    case InteractionKind::site_n:
      return {0, a};
    default:
      return values;
  }
}

bool is_virtual_site(InteractionKind kind) { return kind >= InteractionKind::site_1; }

bool is_constraint(InteractionKind kind) {
  return kind == InteractionKind::constraint || kind == InteractionKind::constraint_unconnected;
}

bool has_reference(InteractionKind kind) {
  return kind == InteractionKind::position_restraint || kind == InteractionKind::flat_bottom_restraint;
}

}  // namespace octomd
