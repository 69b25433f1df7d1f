// The energy and gradient of each form that needs no more than its own atoms and parameters.
// OPT_FORMS has a bit for each form that occurs.
#ifndef HWY_TARGET  // Vector code includes this once for each instruction set.
#pragma once
typedef float4 real4;
#endif

#include "forces/bonded/layout.inc"
#include "physics/bonded_potentials.inc"
#include "physics/internal_coordinates.inc"

// Both are false at compile time for forms that the system lacks.
INLINE int is_form(int form, int wanted) { return ((OPT_FORMS >> wanted) & 1) && form == wanted; }
INLINE int is_form_in(int form, int first, int end) { return ((OPT_FORMS & ((1 << end) - (1 << first))) >> form) & 1; }

// An interaction's atoms form a chain, and a link runs from each to the next. The force on atom n is
// gradient[n] - gradient[n - 1].
typedef struct {
  real3 link[4];
  real3 gradient[4];
  real energy, lj, coulomb;
} Chain;

INLINE Chain empty_chain() {
  Chain chain;
  UNROLL
  for (int n = 0; n < 4; ++n) chain.link[n] = chain.gradient[n] = make_real3(REAL(0), REAL(0), REAL(0));
  chain.energy = chain.lj = chain.coulomb = REAL(0);
  return chain;
}

// Adds the pair interaction of the two ends of the first `links` links.
INLINE void add_end_pair(Chain* chain, int links, real c6, real c12, real qq) {
  const real3 span = links == 1 ? chain->link[0] : chain->link[0] + chain->link[1] + chain->link[2];
  const PlainPair pair = plain_pair(dot(span, span), c6, c12, qq);
  UNROLL
  for (int n = 0; n < links; ++n) chain->gradient[n] += span * pair.slope_over_r;
  chain->lj = pair.lj;
  chain->coulomb = pair.coulomb;
}

INLINE Potential restrain_angle(real cosine, real4 p) {
  return along_cosine(periodic_well(acos(cosine) - p.x, p.y, p.z), cosine);
}

INLINE Potential restrain_distance(real r, real4 p) {
  return harmonic_then_linear(excess(r, p.x, p.y), p.z - p.y, p.w);
}

INLINE void evaluate_two_atoms(Chain* chain, int form, real4 p) {
  const real3 link = chain->link[0];
  if (is_form(form, form_angle_restraint_z)) {
    const Bend bend = bend_between(link, make_real3(REAL(0), REAL(0), REAL(1)));
    const Potential v = restrain_angle(bend.cosine, p);
    chain->energy = v.energy;
    chain->gradient[0] = bend.by_u * v.slope;
    return;
  }
  const real inverse_r = inverse_length(link);
  const real r = dot(link, link) * inverse_r;
  Potential v = harmonic(r - p.x, p.y);
  if (is_form(form, form_g96_bond)) v = fourth_power_bond(r, p.x, p.y);
  if (is_form(form, form_morse)) v = morse(r - p.x, p.y, p.z);
  if (is_form(form, form_cubic_bond)) v = cubic_bond(r - p.x, p.y, p.z);
  if (is_form(form, form_fene_bond)) v = fene(r, p.x, p.y);
  if (is_form(form, form_restraint_bond)) v = restrain_distance(r, p);
  chain->energy = v.energy;
  chain->gradient[0] = link * (v.slope * inverse_r);
}

// V = k (r1 - r1_0) (r2 - r2_0), or V = k (r3 - r3_0) (r1 - r1_0 + r2 - r2_0) with r3 between the ends.
INLINE void evaluate_cross_term(Chain* chain, int form, real4 p) {
  const real3 span = chain->link[0] + chain->link[1];
  const real3 along_1 = chain->link[0] * inverse_length(chain->link[0]);
  const real3 along_2 = chain->link[1] * inverse_length(chain->link[1]);
  const real3 along_3 = span * inverse_length(span);
  const real d1 = dot(along_1, chain->link[0]) - p.x;
  const real d2 = dot(along_2, chain->link[1]) - p.y;
  if (form == form_cross_bond_bond) {
    chain->energy = p.z * d1 * d2;
    chain->gradient[0] = along_1 * (p.z * d2);
    chain->gradient[1] = along_2 * (p.z * d1);
  } else {
    const real d3 = dot(along_3, span) - p.z;
    chain->energy = p.w * d3 * (d1 + d2);
    chain->gradient[0] = (along_1 * d3 + along_3 * (d1 + d2)) * p.w;
    chain->gradient[1] = (along_2 * d3 + along_3 * (d1 + d2)) * p.w;
  }
}

INLINE void evaluate_three_atoms(Chain* chain, int form, real4 p, real4 q) {
  if (is_form(form, form_linear_angle)) {
    const real3 off_line = chain->link[0] * p.x - chain->link[1] * (REAL(1) - p.x);
    chain->energy = REAL(0.5) * p.y * dot(off_line, off_line);
    chain->gradient[0] = off_line * (p.y * p.x);
    chain->gradient[1] = off_line * (p.y * (p.x - REAL(1)));
    return;
  }
  if (is_form(form, form_cross_bond_bond) || is_form(form, form_cross_bond_angle)) {
    evaluate_cross_term(chain, form, p);
    return;
  }
  const Bend bend = bend_between(-chain->link[0], chain->link[1]);
  Potential v;
  if (is_form(form, form_g96_angle)) {
    v = harmonic(bend.cosine - p.x, p.y);
  } else if (is_form(form, form_restricted_angle)) {
    v = restricted(bend.cosine, p.x, p.y);
  } else {
    const real d = acos(bend.cosine) - p.x;
    v = along_cosine(is_form(form, form_quartic_angle) ? quartic(d, p.y, p.z, p.w, q.x, q.y) : harmonic(d, p.y),
                     bend.cosine);
  }
  chain->energy = v.energy;
  chain->gradient[0] = bend.by_u * -v.slope;
  chain->gradient[1] = bend.by_v * v.slope;
  if (is_form(form, form_urey_bradley)) {
    const real3 span = chain->link[0] + chain->link[1];
    const real inverse_r = inverse_length(span);
    const Potential spring = harmonic(dot(span, span) * inverse_r - p.z, p.w);
    chain->energy += spring.energy;
    chain->gradient[0] += span * (spring.slope * inverse_r);
    chain->gradient[1] += span * (spring.slope * inverse_r);
  }
}

INLINE void add_torque(Chain* chain, int first_link, Torsion torsion, real slope) {
  chain->gradient[first_link] += torsion.by_first * slope;
  chain->gradient[first_link + 1] += torsion.by_axis * slope;
  chain->gradient[first_link + 2] += torsion.by_last * slope;
}

// V = k sin^3(theta1) sin^3(theta2) (a0 + a1 cos(phi) + ... + a4 cos^4(phi)). Adds the gradient of the two bends, and
// returns V along phi.
INLINE Potential bend_and_twist(Chain* chain, Torsion torsion, real4 p, real4 q) {
  const Bend first = bend_between(chain->link[0], chain->link[1]);
  const Bend second = bend_between(chain->link[1], chain->link[2]);
  const Potential a = sine_cubed(first.cosine);
  const Potential b = sine_cubed(second.cosine);
  const Potential twist = quartic(torsion.cosine, p.y, p.z, p.w, q.x, q.y);
  const real first_slope = p.x * a.slope * b.energy * twist.energy;
  const real second_slope = p.x * a.energy * b.slope * twist.energy;
  chain->gradient[0] = first.by_u * first_slope;
  chain->gradient[1] = first.by_v * first_slope + second.by_u * second_slope;
  chain->gradient[2] = second.by_v * second_slope;
  const real weight = p.x * a.energy * b.energy;
  return make_potential(weight * twist.energy, -weight * twist.slope * torsion.sine);
}

// Any form of four atoms but the Fourier series.
INLINE void evaluate_four_atoms(Chain* chain, int form, real4 p, real4 q) {
  if (is_form(form, form_angle_restraint)) {
    const Bend bend = bend_between(chain->link[0], chain->link[2]);
    const Potential v = restrain_angle(bend.cosine, p);
    chain->energy = v.energy;
    chain->gradient[0] = bend.by_u * v.slope;
    chain->gradient[2] = bend.by_v * v.slope;
    return;
  }
  const Torsion torsion = torsion_of(chain->link[0], chain->link[1], chain->link[2]);
  Potential v = make_potential(REAL(0), REAL(0));
  if (is_form(form, form_periodic_dihedral)) v = periodic(torsion_angle(torsion), p.x, p.y, p.z);
  if (is_form(form, form_harmonic_dihedral)) {
    v = harmonic(excess(principal_angle(torsion_angle(torsion) - p.x), -p.z, p.z), p.y);
  }
  if (is_form(form, form_restricted_dihedral)) {
    v = restricted(torsion.cosine, p.x, p.y);
    v.slope *= -torsion.sine;
  }
  if (is_form(form, form_bending_torsion)) v = bend_and_twist(chain, torsion, p, q);
  chain->energy = v.energy;
  add_torque(chain, 0, torsion, v.slope);
}

// Every periodic term on these four atoms at once, up to the last of `harmonics`, without trigonometry.
INLINE void evaluate_fourier_dihedral(Chain* chain, GLOBAL const real4* RESTRICT set, int harmonics,
                                      real charge_product) {
  const real4 p = set[0];
  const Torsion torsion = torsion_of(chain->link[0], chain->link[1], chain->link[2]);
  real cosine = REAL(1), sine = REAL(0), slope = REAL(0);
  chain->energy = p.w;
  UNROLL
  for (int n = 1; n <= harmonics; ++n) {
    const real4 two_harmonics = set[(n + 1) / 2];
    const real a = n % 2 ? two_harmonics.x : two_harmonics.z;
    const real b = n % 2 ? two_harmonics.y : two_harmonics.w;
    const real next_cosine = cosine * torsion.cosine - sine * torsion.sine;
    sine = sine * torsion.cosine + cosine * torsion.sine;
    cosine = next_cosine;
    chain->energy += a * cosine + b * sine;
    slope += REAL(n) * (b * cosine - a * sine);
  }
  add_torque(chain, 0, torsion, slope);
  add_end_pair(chain, 3, p.x, p.y, p.z * charge_product);
}
