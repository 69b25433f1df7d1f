#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace octomd {

/// Interactions among a fixed tuple of atoms. Each comment gives the atoms, then the parameters in order.
/// Angles are in degrees, as in a topology.
enum class InteractionKind : std::uint8_t {
  bond,                    ///< 2: r0, k
  g96_bond,                ///< 2: r0 squared, k
  morse,                   ///< 2: r0, depth, beta
  cubic_bond,              ///< 2: r0, k, k_cubic
  harmonic_potential,      ///< 2: r0, k
  fene_bond,               ///< 2: r_max, k
  restraint_bond,          ///< 2: low, up1, up2, k
  connection,              ///< 2: none; it only joins two atoms into one molecule
  angle,                   ///< 3: theta0, k
  g96_angle,               ///< 3: cos(theta0), k
  restricted_angle,        ///< 3: theta0, k
  linear_angle,            ///< 3: a, k
  cross_bond_bond,         ///< 3: r1, r2, k
  cross_bond_angle,        ///< 3: r1, r2, r3, k
  urey_bradley,            ///< 3: theta0, k_theta, r13, k_ub
  quartic_angle,           ///< 3: theta0, c0 to c4
  proper_dihedral,         ///< 4: phi0, k, multiplicity
  periodic_improper,       ///< 4: phi0, k, multiplicity
  improper_dihedral,       ///< 4: xi0, k
  ryckaert_bellemans,      ///< 4: c0 to c5
  fourier_dihedral,        ///< 4: c0 to c5, already in Ryckaert-Bellemans form
  restricted_dihedral,     ///< 4: phi0, k
  bending_torsion,         ///< 4: the six stored coefficients
  cmap,                    ///< 5: index into System::cmaps
  pair_14,                 ///< 2: c6, c12; charges are the atoms' own, times System::fudge_qq
  pair_14_with_charges,    ///< 2: c6, c12, qi, qj, fudge_qq
  pair_nonbonded,          ///< 2: c6, c12, qi, qj
  position_restraint,      ///< 1: kx, ky, kz; the reference is in MoleculeBlock
  flat_bottom_restraint,   ///< 1: geometry, radius, k; the reference is in MoleculeBlock
  distance_restraint,      ///< 2: low, up1, up2, k_factor, label, type
  angle_restraint,         ///< 4: theta0, k, multiplicity
  angle_restraint_z,       ///< 2: theta0, k, multiplicity
  dihedral_restraint,      ///< 4: phi0, half width, k
  tabulated_bond,          ///< 2: k, the table's number
  tabulated_distance,      ///< 2: the same, but it is no chemical bond
  tabulated_angle,         ///< 3: k, the table's number
  tabulated_dihedral,      ///< 4: k, the table's number
  constraint,              ///< 2: length
  constraint_unconnected,  ///< 2: length
  settle,                  ///< 3 (O, H, H): d_oh, d_hh
  site_1,                  ///< site, 1: none
  site_2,                  ///< site, 2: a
  site_2fd,                ///< site, 2: a
  site_3,                  ///< site, 3: a, b
  site_3fd,                ///< site, 3: a, b
  site_3fad,               ///< site, 3: a, b
  site_3out,               ///< site, 3: a, b, c
  site_4fd,                ///< site, 4: a, b, c
  site_4fdn,               ///< site, 4: a, b, c
  site_2frame,             ///< site, 2: x, y, z, and the second atom's weights in the origin and in the x and y axes
  site_3frame,             ///< site, 3: the same, and the third atom's weights
  site_4frame,             ///< site, 4: the same, and the fourth's
  site_n,                  ///< site, 1: n, weight; n consecutive entries make one site
};

inline constexpr int max_interaction_atoms = 5;
inline constexpr int max_interaction_parameters = 12;

/// The parameters of states A and B. They are equal unless the interaction is perturbed.
struct InteractionParams {
  std::array<double, max_interaction_parameters> a{};
  std::array<double, max_interaction_parameters> b{};
};

struct Interaction {
  InteractionKind kind{};
  int params = 0;  ///< Index into System::interaction_params.
  /// Counted from the molecule's first atom; -1 past the kind's last atom.
  std::array<int, max_interaction_atoms> atoms{-1, -1, -1, -1, -1};
};

/// A potential at evenly spaced distances from 0, or angles from 0 or -180 to 180 degrees.
struct BondedTable {
  double spacing = 0;  ///< In nm or degrees.
  std::vector<double> energies, slopes;
};

/// A CHARMM correction map: energies at phi, psi = -180, -180 + 360/size, ..., with psi running fastest.
struct CmapGrid {
  struct Point {
    double energy, d_phi, d_psi, d_phi_psi;  ///< Derivatives are per degree.
  };
  int size = 0;
  std::vector<Point> points;
};

}  // namespace octomd
