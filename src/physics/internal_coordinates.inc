// Distances, angles and dihedrals of vectors, with their gradients.
#ifndef HWY_TARGET  // Vector code includes this once for each instruction set.
#pragma once
#endif

#include "physics/choose.inc"

// Zero vectors get a finite result, so that coincident atoms feel no force instead of NaN.
INLINE real inverse_length(real3 a) { return rsqrt(fmax(dot(a, a), REAL(1e-18f))); }

// The cosine of the angle between u and v, and its gradients.
typedef struct {
  real cosine;
  real3 by_u, by_v;
} Bend;

INLINE Bend bend_between(real3 u, real3 v) {
  const real inverse_u = inverse_length(u);
  const real inverse_v = inverse_length(v);
  const real scale = inverse_u * inverse_v;
  Bend bend;
  bend.cosine = fmin(fmax(dot(u, v) * scale, REAL(-1)), REAL(1));
  bend.by_u = v * scale - u * (bend.cosine * inverse_u * inverse_u);
  bend.by_v = u * scale - v * (bend.cosine * inverse_v * inverse_v);
  return bend;
}

// The dihedral angle of three consecutive links, with zero for cis, and the gradients of that angle.
typedef struct {
  real cosine, sine;
  real3 by_first, by_axis, by_last;
} Torsion;

INLINE Torsion torsion_of(real3 first, real3 axis, real3 last) {
  const real3 m = cross(first, axis);
  const real3 n = cross(axis, last);
  const real axis2 = dot(axis, axis);
  const real inverse_axis = inverse_length(axis);
  const real axis_length = axis2 * inverse_axis;
  // With three atoms in line there is no angle. It then counts as zero and exerts no force.
  const real least = REAL(1e-7f) * axis2 * axis2;
  const real smaller = fmin(dot(m, m), dot(n, n));
  const real inverse_m = CHOOSE(least < smaller, inverse_length(m), REAL(0));
  const real inverse_n = CHOOSE(least < smaller, inverse_length(n), REAL(0));
  Torsion torsion;
  torsion.cosine = CHOOSE(least < smaller, dot(m, n) * inverse_m * inverse_n, REAL(1));
  torsion.sine = dot(first, n) * axis_length * inverse_m * inverse_n;
  torsion.by_first = m * (axis_length * inverse_m * inverse_m);
  torsion.by_last = n * (axis_length * inverse_n * inverse_n);
  const real projection = -inverse_axis * inverse_axis;
  torsion.by_axis =
      torsion.by_first * (dot(first, axis) * projection) + torsion.by_last * (dot(last, axis) * projection);
  return torsion;
}

INLINE real torsion_angle(Torsion torsion) { return atan2(torsion.sine, torsion.cosine); }
