// Coulomb and Lennard-Jones interactions inside the cut-off. Forces are F/r, which scales the separation vector.
#ifndef HWY_TARGET  // Vector code includes this once for each instruction set.
#pragma once
#endif

#include "physics/choose.inc"

enum { pair_max_terms = 9 };

enum { lj_plain = 0, lj_force_switch = 1, lj_potential_switch = 2 };

// How a force switch changes 1/r^n. With s the distance past the switch radius, the force over n gains a s^2 + b s^3.
typedef struct {
  real a, b;
} ForceSwitch;

// Coulomb's 1/r is joined by a smooth part, which excluded pairs have too. That is -erf(beta r)/r for a Gaussian Ewald
// splitting, and a polynomial in r^2 for the polynomial splitting and for a reaction field.
typedef struct {
  int gaussian;
  int terms;
  // Without `gaussian`, `polynomial` is the smooth part. With it, the smooth part's F/r is `polynomial` divided by
  // `denominator`, which has one more term than it lists, a leading 1.
  real polynomial[pair_max_terms];
  real denominator[pair_max_terms];
  real beta;
  real coulomb_shift;

  int lj_switch;
  real switch_radius, inverse_switch_width;
  ForceSwitch dispersion_switch, repulsion_switch;
  real dispersion_shift, repulsion_shift;
  real lj_beta2, lj_mesh_shift;
} PairPotential;

typedef struct {
  real energy, force;
} PairTerm;

INLINE PairTerm pair_term(real energy, real force) {
  const PairTerm term = {energy, force};
  return term;
}

// Atoms that do not interact may coincide. The constant keeps 1/r^6 finite there, so that their zero coefficients give
// zero. It is lost in the rounding of any other distance, and costs nothing, since it starts the chain of products.
INLINE real squared_distance(real dx, real dy, real dz) { return dz * dz + (dy * dy + (dx * dx + REAL(1e-12f))); }

// Charges that coincide have no finite energy, whatever that constant makes of it.
INLINE real coulomb_energy(real charges, PairTerm unit, real inv_r) {
  return charges * unit.energy * CHOOSE(inv_r < REAL(9e5f), REAL(1), REAL(3e38f));
}

// The loops have fixed bounds so that they unroll before the compiler knows the number of terms.
INLINE PairTerm smooth_coulomb(const PairPotential* p, real r2) {
  const int last = p->terms - 1;
  real value = REAL(0);
  real slope = REAL(0);
  real denominator = REAL(1);
  UNROLL
  for (int n = pair_max_terms - 1; n >= 0; --n) {
    if (n > last) continue;
    const real slope_term = REAL(2 * n) * p->polynomial[n];
    value = n == last ? p->polynomial[n] : value * r2 + p->polynomial[n];
    if (n > 0) slope = n == last ? slope_term : slope * r2 + slope_term;
    if (n < last) denominator = denominator * r2 + p->denominator[n];
  }
  if (!p->gaussian) return pair_term(value, -slope);
  const real floored_r2 = fmax(r2, REAL(1e-12));
  const real inv_r = fast_rsqrt(floored_r2);
  return pair_term(-erf(p->beta * floored_r2 * inv_r) * inv_r, value * fast_reciprocal(denominator));
}

// For unit charges. An excluded pair has `included` and `inv_r` zero.
INLINE PairTerm cut_coulomb(const PairPotential* p, real r2, real inv_r, real included) {
  const PairTerm smooth = smooth_coulomb(p, r2);
  return pair_term(inv_r + smooth.energy + included * p->coulomb_shift, inv_r * (inv_r * inv_r) + smooth.force);
}

// For a Coulomb cut-off that is shorter than LJ's. Beyond it the mesh has all of 1/r, which an excluded pair takes
// back.
INLINE PairTerm end_coulomb(PairTerm within, real r2, real cutoff2, real included) {
  const real back = CHOOSE(included < REAL(1), -fast_rsqrt(r2), REAL(0));
  return pair_term(CHOOSE(r2 < cutoff2, within.energy, back), CHOOSE(r2 < cutoff2, within.force, back * (back * back)));
}

// Where excluded pairs may cross the cut-off, the pair kernel takes only this share of them, and another term the rest.
// It falls from 1 at 85% of the cut-off to 0 at 95%, so that neither rounding nor an old list can lose a pair.
INLINE real exclusion_share(real r2, real cutoff2) {
  return fmin(fmax(REAL(5) - r2 * REAL(50.0 / 9.0) * fast_reciprocal(cutoff2), REAL(0)), REAL(1));
}

INLINE real switch_force(ForceSwitch f, real s) { return f.a + f.b * s; }
INLINE real switch_energy(ForceSwitch f, real s) { return f.a * REAL(1.0 / 3.0) + f.b * REAL(0.25) * s; }

// V = c12/r^12 - c6/r^6 with its modifier, given 6 c6 and 12 c12.
INLINE PairTerm cut_lennard_jones(const PairPotential* p, real r2, real inv_r, real six_c6, real twelve_c12) {
  const real inv_r2 = inv_r * inv_r;
  const real inv_r6 = inv_r2 * inv_r2 * inv_r2;
  const real c12 = twelve_c12 * REAL(1.0 / 12.0);
  real energy =
      c12 * inv_r6 * inv_r6 + c12 * p->repulsion_shift - six_c6 * REAL(1.0 / 6.0) * (inv_r6 + p->dispersion_shift);
  const real r_force = (twelve_c12 * inv_r6 - six_c6) * inv_r6;
  if (p->lj_switch == lj_plain) return pair_term(energy, r_force * inv_r2);

  const real s = fmax(r2 * inv_r - p->switch_radius, REAL(0));
  if (p->lj_switch == lj_force_switch) {
    energy -= (twelve_c12 * switch_energy(p->repulsion_switch, s) - six_c6 * switch_energy(p->dispersion_switch, s)) *
              s * s * s;
    const real added =
        twelve_c12 * switch_force(p->repulsion_switch, s) - six_c6 * switch_force(p->dispersion_switch, s);
    return pair_term(energy, (r_force * inv_r + added * (s * s)) * inv_r);
  }
  const real t = s * p->inverse_switch_width;
  const real factor = REAL(1) + t * t * t * (REAL(-10) + t * (REAL(15) - REAL(6) * t));
  const real slope = REAL(-30) * p->inverse_switch_width * (t - t * t) * (t - t * t);
  return pair_term(energy * factor, (r_force * inv_r * factor - energy * slope) * inv_r);
}

// Takes back, for a unit c6, the dispersion that the LJ mesh adds: (1 - exp(-x) (1 + x + x^2/2)) / r^6, x = beta^2 r^2.
INLINE PairTerm lj_mesh_correction(const PairPotential* p, real r2, real included) {
  // That is beta^6 exp(-x) (1/3! + x/4! + ...), and the series serves where the closed form cancels.
  const real x = p->lj_beta2 * r2;
  const real decay = exp(-x);
  real series = REAL(1);
  UNROLL
  for (int n = 11; n > 4; --n) series = REAL(1) + series * x * (REAL(1) / REAL(n));
  const real far_x = fmax(x, REAL(1));
  const real closed = (REAL(1) - decay * (REAL(1) + x * (REAL(1) + x * (REAL(0.5) + x * REAL(1.0 / 6.0))))) *
                      fast_reciprocal(far_x * far_x * far_x * far_x);
  const real tail = CHOOSE(x < REAL(1), decay * series * REAL(1.0 / 24.0), closed);
  const real beta6 = p->lj_beta2 * p->lj_beta2 * p->lj_beta2;
  return pair_term(beta6 * (decay * REAL(1.0 / 6.0) + x * tail) + included * p->lj_mesh_shift,
                   REAL(6) * beta6 * p->lj_beta2 * tail);
}
