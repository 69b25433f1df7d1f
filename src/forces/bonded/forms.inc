// The energy and gradient of each form that needs no more than its own atoms and parameters.
// OPT_FORMS has a bit for each form that occurs.
#pragma once

#include "domain/shortest_image.inc"
#include "forces/bonded/layout.inc"
#include "physics/bonded_potentials.inc"
#include "physics/internal_coordinates.inc"

// Both are false at compile time for forms that the system lacks.
INLINE int is_form(int form, int wanted) { return ((OPT_FORMS >> wanted) & 1) && form == wanted; }
INLINE int is_form_in(int form, int first, int end) { return ((OPT_FORMS & ((1 << end) - (1 << first))) >> form) & 1; }

// An interaction's atoms form a chain, and a link runs from each to the next. The force on atom n is
// gradient[n] - gradient[n - 1].
typedef struct {
  float3 link[4];
  float3 gradient[4];
  float energy, lj, coulomb;
} Chain;

INLINE Chain empty_chain() {
  Chain chain;
  UNROLL
  for (int n = 0; n < 4; ++n) chain.link[n] = chain.gradient[n] = make_float3(0.0f, 0.0f, 0.0f);
  chain.energy = chain.lj = chain.coulomb = 0.0f;
  return chain;
}

// Leaves the force in gradient[0], and adds to the moment's diagonal alone. As in GROMACS, the lever arm is the atom's
// place less the part of the reference that scales with the box.
INLINE void restrain_position(Chain* chain, Moment* moment, int form, DeviceBox box, float3 position, float4 p,
                              float4 fixed, float4 fractions) {
  const float3 d =
      shortest_image(box, position - (xyz(fixed) + box_translation(box, fractions.x, fractions.y, fractions.z)));
  float3 gradient = make_float3(p.x * d.x, p.y * d.y, p.z * d.z);
  if (is_form(form, form_flat_bottom_restraint)) {
    const float inverse_r = inverse_length(gradient);
    const float r = dot(gradient, gradient) * inverse_r;
    // A negative radius keeps the atom out.
    const Potential v = harmonic(p.w < 0.0f ? fmin(r + p.w, 0.0f) : fmax(r - p.w, 0.0f), fixed.w);
    chain->energy = r > 0.0f ? v.energy : 0.0f;
    gradient *= v.slope * inverse_r;
  } else {
    chain->energy = 0.5f * dot(gradient, d);
  }
  chain->link[0] = d;
  chain->gradient[0] = -gradient;
  moment->x.x -= (d.x + fixed.x) * gradient.x;
  moment->y.y -= (d.y + fixed.y) * gradient.y;
  moment->z.z -= (d.z + (box.inverse_zz > 0.0f ? fixed.z : 0.0f)) * gradient.z;
}

// Adds the pair interaction of the two ends of the first `links` links.
INLINE void add_end_pair(Chain* chain, int links, float c6, float c12, float qq) {
  const float3 span = links == 1 ? chain->link[0] : chain->link[0] + chain->link[1] + chain->link[2];
  const PlainPair pair = plain_pair(dot(span, span), c6, c12, qq);
  UNROLL
  for (int n = 0; n < links; ++n) chain->gradient[n] += span * pair.slope_over_r;
  chain->lj = pair.lj;
  chain->coulomb = pair.coulomb;
}

INLINE Potential restrain_angle(float cosine, float4 p) {
  return along_cosine(periodic_well(acos(cosine) - p.x, p.y, p.z), cosine);
}

INLINE Potential restrain_distance(float r, float4 p) {
  return harmonic_then_linear(excess(r, p.x, p.y), p.z - p.y, p.w);
}

INLINE void evaluate_two_atoms(Chain* chain, int form, float4 p) {
  const float3 link = chain->link[0];
  if (is_form(form, form_angle_restraint_z)) {
    const Bend bend = bend_between(link, make_float3(0.0f, 0.0f, 1.0f));
    const Potential v = restrain_angle(bend.cosine, p);
    chain->energy = v.energy;
    chain->gradient[0] = bend.by_u * v.slope;
    return;
  }
  const float inverse_r = inverse_length(link);
  const float r = dot(link, link) * inverse_r;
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
INLINE void evaluate_cross_term(Chain* chain, int form, float4 p) {
  const float3 span = chain->link[0] + chain->link[1];
  const float3 along_1 = chain->link[0] * inverse_length(chain->link[0]);
  const float3 along_2 = chain->link[1] * inverse_length(chain->link[1]);
  const float3 along_3 = span * inverse_length(span);
  const float d1 = dot(along_1, chain->link[0]) - p.x;
  const float d2 = dot(along_2, chain->link[1]) - p.y;
  if (form == form_cross_bond_bond) {
    chain->energy = p.z * d1 * d2;
    chain->gradient[0] = along_1 * (p.z * d2);
    chain->gradient[1] = along_2 * (p.z * d1);
  } else {
    const float d3 = dot(along_3, span) - p.z;
    chain->energy = p.w * d3 * (d1 + d2);
    chain->gradient[0] = (along_1 * d3 + along_3 * (d1 + d2)) * p.w;
    chain->gradient[1] = (along_2 * d3 + along_3 * (d1 + d2)) * p.w;
  }
}

INLINE void evaluate_three_atoms(Chain* chain, int form, float4 p, float4 q) {
  if (is_form(form, form_linear_angle)) {
    const float3 off_line = chain->link[0] * p.x - chain->link[1] * (1.0f - p.x);
    chain->energy = 0.5f * p.y * dot(off_line, off_line);
    chain->gradient[0] = off_line * (p.y * p.x);
    chain->gradient[1] = off_line * (p.y * (p.x - 1.0f));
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
    const float d = acos(bend.cosine) - p.x;
    v = along_cosine(is_form(form, form_quartic_angle) ? quartic(d, p.y, p.z, p.w, q.x, q.y) : harmonic(d, p.y),
                     bend.cosine);
  }
  chain->energy = v.energy;
  chain->gradient[0] = bend.by_u * -v.slope;
  chain->gradient[1] = bend.by_v * v.slope;
  if (is_form(form, form_urey_bradley)) {
    const float3 span = chain->link[0] + chain->link[1];
    const float inverse_r = inverse_length(span);
    const Potential spring = harmonic(dot(span, span) * inverse_r - p.z, p.w);
    chain->energy += spring.energy;
    chain->gradient[0] += span * (spring.slope * inverse_r);
    chain->gradient[1] += span * (spring.slope * inverse_r);
  }
}

INLINE void add_torque(Chain* chain, int first_link, Torsion torsion, float slope) {
  chain->gradient[first_link] += torsion.by_first * slope;
  chain->gradient[first_link + 1] += torsion.by_axis * slope;
  chain->gradient[first_link + 2] += torsion.by_last * slope;
}

// V = k sin^3(theta1) sin^3(theta2) (a0 + a1 cos(phi) + ... + a4 cos^4(phi)). Adds the gradient of the two bends, and
// returns V along phi.
INLINE Potential bend_and_twist(Chain* chain, Torsion torsion, float4 p, float4 q) {
  const Bend first = bend_between(chain->link[0], chain->link[1]);
  const Bend second = bend_between(chain->link[1], chain->link[2]);
  const Potential a = sine_cubed(first.cosine);
  const Potential b = sine_cubed(second.cosine);
  const Potential twist = quartic(torsion.cosine, p.y, p.z, p.w, q.x, q.y);
  const float first_slope = p.x * a.slope * b.energy * twist.energy;
  const float second_slope = p.x * a.energy * b.slope * twist.energy;
  chain->gradient[0] = first.by_u * first_slope;
  chain->gradient[1] = first.by_v * first_slope + second.by_u * second_slope;
  chain->gradient[2] = second.by_v * second_slope;
  const float weight = p.x * a.energy * b.energy;
  return make_potential(weight * twist.energy, -weight * twist.slope * torsion.sine);
}

// Any form of four atoms but the Fourier series.
INLINE void evaluate_four_atoms(Chain* chain, int form, float4 p, float4 q) {
  if (is_form(form, form_angle_restraint)) {
    const Bend bend = bend_between(chain->link[0], chain->link[2]);
    const Potential v = restrain_angle(bend.cosine, p);
    chain->energy = v.energy;
    chain->gradient[0] = bend.by_u * v.slope;
    chain->gradient[2] = bend.by_v * v.slope;
    return;
  }
  const Torsion torsion = torsion_of(chain->link[0], chain->link[1], chain->link[2]);
  Potential v = make_potential(0.0f, 0.0f);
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
