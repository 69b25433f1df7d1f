// What the host and the free-energy kernels share.
#pragma once

// The kinds of lambda that forces depend on, counted from lambda_of_charges.
enum { lambda_coulomb, lambda_lj, lambda_bonded, lambda_restraint, force_lambda_count };

// A launch on an energy step repeats its work for each foreign state. State 0 is the run's own.
typedef struct {
  int first_slope;    // Ledger entries: dH/dlambda by kind,
  int first_foreign;  // Ledger::foreign_entries,
  int step_entry;     // and the number of the step.
  int step_offset;
} Alchemy;

typedef struct {
  float charge_a, charge_b;
  int type_a, type_b;
  int energy_group;
  int rank;  // Among the perturbed atoms; beyond all of them for any other atom.
} AtomStates;

// It excludes atom `first_excluded` + n if bit `first_bit` + n is set, for n below `span`.
typedef struct {
  int atom, first_excluded, span, first_bit;
} PerturbedAtom;

INLINE int is_excluded(PerturbedAtom perturbed, GLOBAL const unsigned* bits, int atom) {
  const int n = atom - perturbed.first_excluded;
  if (n < 0 || n >= perturbed.span) return 0;
  return (bits[(perturbed.first_bit + n) / 32] >> ((perturbed.first_bit + n) % 32)) & 1;
}

// Two forms besides those of forces/bonded/layout.inc. Both have c6, c12, qq and the c6 of LJ-PME's mesh.
enum { form_soft_pair = -1, form_excluded_pair = -2 };

// An interaction among given atoms, with its form's parameters in both states.
typedef struct {
  int atoms[4];
  int form, lambda;
  int energy_entry, coulomb_entry, group_entry;  // A pair's energy is its LJ part. The last is -1 without groups.
  float a[12], b[12];
} PerturbedItem;
