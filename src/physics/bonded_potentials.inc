// Bonded potentials as functions of one coordinate: a distance, an angle in radians, or the cosine of one.
#ifndef HWY_TARGET  // Vector code includes this once for each instruction set.
#pragma once
#endif

#include "physics/choose.inc"

// The energy, and its derivative along the coordinate.
typedef struct {
  real energy, slope;
} Potential;

INLINE Potential make_potential(real energy, real slope) {
  const Potential potential = {energy, slope};
  return potential;
}

// V = k/2 d^2
INLINE Potential harmonic(real d, real k) { return make_potential(REAL(0.5) * k * d * d, k * d); }

// V = k/4 (r^2 - r0^2)^2
INLINE Potential fourth_power_bond(real r, real r0_squared, real k) {
  const real d = r * r - r0_squared;
  return make_potential(REAL(0.25) * k * d * d, k * d * r);
}

// V = depth (1 - exp(-beta d))^2
INLINE Potential morse(real d, real depth, real beta) {
  const real decay = exp(-beta * d);
  const real rise = REAL(1) - decay;
  return make_potential(depth * rise * rise, REAL(2) * depth * beta * rise * decay);
}

// V = k d^2 (1 + k_cubic d)
INLINE Potential cubic_bond(real d, real k, real k_cubic) {
  return make_potential(k * d * d * (REAL(1) + k_cubic * d), k * d * (REAL(2) + REAL(3) * k_cubic * d));
}

// V = -k/2 r_max^2 ln(1 - r^2/r_max^2)
INLINE Potential fene(real r, real r_max, real k) {
  const real slack = REAL(1) - r * r / (r_max * r_max);
  return make_potential(REAL(-0.5) * k * r_max * r_max * log(slack), k * r / slack);
}

// How far x is above `high`, or (negative) below `low`.
INLINE real excess(real x, real low, real high) { return CHOOSE(x < low, x - low, fmax(x - high, REAL(0))); }

// Harmonic in d up to `limit`, and linear beyond.
INLINE Potential harmonic_then_linear(real d, real limit, real k) {
  const real capped = fmin(d, limit);
  return make_potential(k * capped * (d - REAL(0.5) * capped), k * capped);
}

// V = c0 + c1 x + ... + c4 x^4
INLINE Potential quartic(real x, real c0, real c1, real c2, real c3, real c4) {
  return make_potential(c0 + x * (c1 + x * (c2 + x * (c3 + x * c4))),
                        c1 + x * (REAL(2) * c2 + x * (REAL(3) * c3 + x * REAL(4) * c4)));
}

// V = k/2 (cos - cos0)^2 / sin^2, along the cosine.
INLINE Potential restricted(real cosine, real cos0, real k) {
  const real d = cosine - cos0;
  const real inverse_sin2 = REAL(1) / (REAL(1) - cosine * cosine);
  return make_potential(REAL(0.5) * k * d * d * inverse_sin2,
                        k * d * (REAL(1) - cosine * cos0) * inverse_sin2 * inverse_sin2);
}

// V = sin^3, along the cosine.
INLINE Potential sine_cubed(real cosine) {
  const real sine = sqrt(fmax(REAL(1) - cosine * cosine, REAL(0)));
  return make_potential(sine * sine * sine, REAL(-3) * sine * cosine);
}

// V = k (1 + cos(n angle - phase))
INLINE Potential periodic(real angle, real phase, real k, real n) {
  const real argument = n * angle - phase;
  return make_potential(k * (REAL(1) + cos(argument)), -k * n * sin(argument));
}

// V = k (1 - cos(n d))
INLINE Potential periodic_well(real d, real k, real n) {
  return make_potential(k * (REAL(1) - cos(n * d)), k * n * sin(n * d));
}

// The same angle between -pi and pi.
INLINE real principal_angle(real angle) {
  return angle - REAL(6.283185307179586f) * rint(angle * REAL(0.15915494309189535f));
}

// Turns a derivative along an angle into one along its cosine. At 0 and pi the force has no direction.
INLINE Potential along_cosine(Potential along_angle, real cosine) {
  const real sin2 = REAL(1) - cosine * cosine;
  return make_potential(along_angle.energy, CHOOSE(REAL(0) < sin2, -along_angle.slope * rsqrt(sin2), REAL(0)));
}

// The cubic over [0, 1] that has the given values and slopes at its ends.
INLINE Potential hermite(real t, real value_0, real slope_0, real value_1, real slope_1) {
  const real rise = value_1 - value_0;
  return quartic(t, value_0, slope_0, REAL(3) * rise - REAL(2) * slope_0 - slope_1, slope_0 + slope_1 - REAL(2) * rise,
                 REAL(0));
}

// V = c12/r^12 - c6/r^6 + qq/r, neither cut off nor shifted.
typedef struct {
  real lj, coulomb, slope_over_r;
} PlainPair;

INLINE PlainPair plain_pair(real r2, real c6, real c12, real qq) {
  // The floor keeps the force finite in single precision when a minimiser starts from a clash.
  const real inverse_r = rsqrt(fmax(r2, REAL(1e-5f)));
  const real inverse_r2 = inverse_r * inverse_r;
  const real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
  const real dispersion = c6 * inverse_r6;
  const real repulsion = c12 * inverse_r6 * inverse_r6;
  const real coulomb = qq * inverse_r;
  const PlainPair pair = {repulsion - dispersion, coulomb,
                          (REAL(6) * dispersion - REAL(12) * repulsion - coulomb) * inverse_r2};
  return pair;
}
