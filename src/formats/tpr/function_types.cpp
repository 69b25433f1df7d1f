#include "formats/tpr/function_types.h"

namespace octomd::tpr {

std::vector<FunctionType> function_types(const Stream& in) {
  using Kind = InteractionKind;
  constexpr auto none = std::nullopt;
  std::vector<FunctionType> types;
  const auto add = [&](std::initializer_list<FunctionType> more) { types.insert(types.end(), more); };
  const auto add_energy_terms = [&](std::size_t count) { types.resize(types.size() + count); };
  const std::string_view restricted = in.has(restricted_b_states) ? "ABab" : "AB";
  const FunctionType born{"implicit-solvent", none, 2, in.has(no_implicit_solvent) ? "" : "....."};

  add({{"[ bonds ] type 1", Kind::bond, 2, "ABab"},
       {"[ bonds ] type 2", Kind::g96_bond, 2, "ABab"},
       {"[ bonds ] type 3", Kind::morse, 2, "ABCabc"},
       {"[ bonds ] type 4", Kind::cubic_bond, 2, "ABC"},
       {"[ bonds ] type 5", Kind::connection, 2, ""},
       {"[ bonds ] type 6", Kind::harmonic_potential, 2, "ABab"},
       {"[ bonds ] type 7", Kind::fene_bond, 2, "AB"},
       {"[ bonds ] type 8", Kind::tabulated_bond, 2, "A1a"},
       {"[ bonds ] type 9", Kind::tabulated_distance, 2, "A1a"},
       {"[ bonds ] type 10", Kind::restraint_bond, 2, "ABCDabcd"},
       {"[ angles ] type 1", Kind::angle, 3, "ABab"},
       {"[ angles ] type 2", Kind::g96_angle, 3, "ABab"},
       {"[ angles ] type 10", Kind::restricted_angle, 3, restricted},
       {"[ angles ] type 9", Kind::linear_angle, 3, "BAba"},
       {"[ angles ] type 3", Kind::cross_bond_bond, 3, "ABC"},
       {"[ angles ] type 4", Kind::cross_bond_angle, 3, "ABCD"},
       {"[ angles ] type 5", Kind::urey_bradley, 3, "ABCDabcd"},
       {"[ angles ] type 6", Kind::quartic_angle, 3, "ABCDEF"},
       {"[ angles ] type 8", Kind::tabulated_angle, 3, "A1a"},
       {"[ dihedrals ] type 1 or 9", Kind::proper_dihedral, 4, "ABab2"},
       {"[ dihedrals ] type 3", Kind::ryckaert_bellemans, 4, "ABCDEFabcdef"},
       {"[ dihedrals ] type 10", Kind::restricted_dihedral, 4, restricted},
       {"[ dihedrals ] type 11", Kind::bending_torsion, 4, in.has(restricted_b_states) ? "ABCDEFabcdef" : "ABCDEF"},
       {"[ dihedrals ] type 5", Kind::fourier_dihedral, 4, "ABCDEFabcdef"},
       {"[ dihedrals ] type 2", Kind::improper_dihedral, 4, "ABab"},
       {"[ dihedrals ] type 4", Kind::periodic_improper, 4, "ABab2"},
       {"[ dihedrals ] type 8", Kind::tabulated_dihedral, 4, "A1a"},
       {"[ cmap ]", Kind::cmap, 5, "0,"},
       born,
       born,
       born});
  add_energy_terms(2);
  add({{"[ pairs ] type 1", Kind::pair_14, 2, "ABab"}});
  add_energy_terms(1);
  add({{"[ pairs ] type 2", Kind::pair_14_with_charges, 2, "ECDAB"},
       {"[ pairs_nb ]", Kind::pair_nonbonded, 2, "CDAB"},
       {lennard_jones_name, none, 2, "AB"},
       {buckingham_name, none, 2, "..."}});
  add_energy_terms(9);
  add({{"[ polarization ] type 1", none, 2, "."},
       {"[ water_polarization ]", none, 5, "......"},
       {"[ thole_polarization ]", none, 4, in.has(short_thole) ? "..." : "...."},
       {"[ polarization ] type 2", none, 2, "..."},
       {"[ position_restraints ] type 1", Kind::position_restraint, 1, "...ABC...abc"},
       {"[ position_restraints ] type 2", Kind::flat_bottom_restraint, 1, "0...BC"},
       {"[ distance_restraints ]", Kind::distance_restraint, 2, "45ABCD"}});
  add_energy_terms(1);
  add({{"[ orientation_restraints ]", none, 2, ",,,..."}});
  add_energy_terms(1);
  add({{"[ angle_restraints ]", Kind::angle_restraint, 4, "ABab2"},
       {"[ angle_restraints_z ]", Kind::angle_restraint_z, 2, "ABab2"},
       {"[ dihedral_restraints ]", Kind::dihedral_restraint, 4, "ABCabc"}});
  add_energy_terms(1);
  add({{"[ constraints ] type 1", Kind::constraint, 2, "Aa"},
       {"[ constraints ] type 2", Kind::constraint_unconnected, 2, "Aa"},
       {"[ settles ]", Kind::settle, 3, "AB"}});
  if (in.has(site_1)) add({{"[ virtual_sites1 ]", Kind::site_1, 2, ""}});
  add({{"[ virtual_sites2 ] type 1", Kind::site_2, 3, "A"}});
  if (in.has(site_2fd)) add({{"[ virtual_sites2 ] type 2", Kind::site_2fd, 3, "A"}});
  add({{"[ virtual_sites3 ] type 1", Kind::site_3, 4, "AB"},
       {"[ virtual_sites3 ] type 2", Kind::site_3fd, 4, "AB"},
       {"[ virtual_sites3 ] type 3", Kind::site_3fad, 4, "AB"},
       {"[ virtual_sites3 ] type 4", Kind::site_3out, 4, "ABC"},
       {"[ virtual_sites4 ] type 1", Kind::site_4fd, 5, "ABC"},
       {"[ virtual_sites4 ] type 2", Kind::site_4fdn, 5, "ABC"},
       {"[ virtual_sitesn ]", Kind::site_n, 2, "0B"}});
  add_energy_terms(18);
  if (in.has(module_data)) add_energy_terms(1);
  if (in.has(neural_potential)) add_energy_terms(1);
  return types;
}

InteractionParams read_parameters(Stream& in, const FunctionType& type) {
  InteractionParams params;
  for (const char field : type.layout) {
    if (field == '.') {
      in.real();
    } else if (field == ',') {
      in.int32();
    } else if (field >= 'a') {
      params.b[field - 'a'] = in.real();
    } else if (field >= 'A') {
      params.a[field - 'A'] = params.b[field - 'A'] = in.real();
    } else {
      params.a[field - '0'] = params.b[field - '0'] = in.int32();
    }
  }
  return params;
}

}  // namespace octomd::tpr
