// The tables of the bonded kernel, as the host writes them and the kernel reads them.
#pragma once

// A form is a formula. Each comment gives its parameters, four to a float4; angles are in radians.
enum {
  form_none,
  // One atom. The second float4 is the fixed part of the reference, the third its part in box fractions.
  form_position_restraint,     // kx, ky, kz
  form_flat_bottom_restraint,  // 1 or 0 for each axis, radius; the second's w is k
  // Two atoms.
  form_bond,                // r0, k
  form_g96_bond,            // r0 squared, k
  form_morse,               // r0, depth, beta
  form_cubic_bond,          // r0, k, k_cubic
  form_fene_bond,           // r_max, k
  form_restraint_bond,      // low, up1, up2, k
  form_distance_restraint,  // the same; first pair, pair count, whether conservative, first atom within its molecule
  form_angle_restraint_z,   // theta0, k, multiplicity
  form_pair,                // c6, c12, factor on the atoms' charges, charge product of its own
  // Three atoms.
  form_angle,             // theta0, k
  form_urey_bradley,      // theta0, k, r13, k_ub
  form_g96_angle,         // cos(theta0), k
  form_restricted_angle,  // cos(theta0), k
  form_quartic_angle,     // theta0, c0 to c4
  form_linear_angle,      // a, k
  form_cross_bond_bond,   // r1, r2, k
  form_cross_bond_angle,  // r1, r2, r3, k
  // Four atoms.
  form_fourier_dihedral,     // c6, c12 and charge factor of the end atoms' pair, constant; cos and sin of each harmonic
  form_periodic_dihedral,    // phi0, k, multiplicity
  form_harmonic_dihedral,    // phi0, k, half width of the flat bottom
  form_restricted_dihedral,  // cos(phi0), k
  form_bending_torsion,      // k, a0 to a4
  form_angle_restraint,      // theta0, k, multiplicity
  // Five atoms.
  form_cmap,  // first point, grid size
  form_count,
};

enum {
  // A tile is the work of one group: some interactions, and all the atoms that they touch.
  tile_items = 256,
  tile_atoms = 128,
  // A share is the force of one item on one atom. An atom's shares lie side by side in local memory.
  share_bits = 10,
  tile_shares = 1 << share_bits,
  // An item is an int4. x: the tile's atoms 0 to 3, a byte each. y: shares 0 to 2. z: shares 3 and 4, then atom 4.
  // w: the form, then the parameter set.
  form_bits = 5,
  parameter_set_float4s = 4,
  max_harmonics = 2 * (parameter_set_float4s - 1),
};

// The ledger entries of a parameter set.
typedef struct {
  int energy;
  int lj, coulomb;  // Of its pair. A distance restraint adds its violation to `lj`.
  int group_pairs;  // The first of the Coulomb and LJ entries of each pair of energy groups, or -1.
} Accounts;

// Counted from `group_pairs`, the Coulomb entry of two energy groups. Their LJ entry is the next.
INLINE int group_pair_offset(int a, int b) { return a > b ? a * (a + 1) + 2 * b : b * (b + 1) + 2 * a; }
