// LINCS (Hess, Bekker, Berendsen and Fraaije, J. Comput. Chem. 18, 1463).

#include "physics/choose.inc"

// How much too long a bond that has turned to `now` is, along its old direction. NaN if it has turned too far.
INLINE real excess_after_turning(real3 now, real target) {
  const real along2 = REAL(2) * target * target - dot(now, now);
  return target - along2 * fast_rsqrt(along2);
}

INLINE real squared_relative_error(real3 now, real target) {
  const real length2 = dot(now, now);
  const real error = length2 * fast_rsqrt(length2 * target * target) - REAL(1);
  return error * error;
}

// The cosine of the angle by which a bond turns if it changes by `shift`. NaN without a bond.
INLINE real turning_cosine(real3 bond, real3 shift) {
  const real3 turned = bond + shift;
  return dot(bond, turned) * fast_rsqrt(dot(bond, bond) * dot(turned, turned));
}

// The multipliers of three constraints that share one atom, by a series of `order` terms after the first.
// `overlap` holds that atom's inverse mass times the cosines between constraints (1, 2), (0, 2) and (0, 1).
INLINE real3 star_multipliers(real3 excess, real3 reduced_mass, real3 overlap, int order) {
  real3 term = make_real3(reduced_mass.x * excess.x, reduced_mass.y * excess.y, reduced_mass.z * excess.z);
  real3 sum = term;
  NO_UNROLL
  for (int n = 0; n < order; ++n) {
    term = make_real3(-reduced_mass.x * overlap.z * term.y - reduced_mass.x * overlap.y * term.z,
                      -reduced_mass.y * overlap.z * term.x - reduced_mass.y * overlap.x * term.z,
                      -reduced_mass.z * overlap.y * term.x - reduced_mass.z * overlap.x * term.y);
    sum += term;
  }
  return sum;
}

// A star is a centre with three partners; a missing one has a zero `bond` and `target`. Bonds, shifts and impulses are
// the partners', relative to the centre. Weights are inverse masses, and start with the centre's.
INLINE real3 corrected_bond(const real3* bond, const real* weight, const real3* shift, const real3* impulse, int k) {
  const real3 recoil = (impulse[0] + impulse[1] + impulse[2]) * weight[0];
  return bond[k] + (shift[k] + impulse[k] * weight[k + 1] + recoil);
}

// With `project`, the shifts are rates that must not stretch the bonds.
INLINE void solve_star(const real3* bond, const real* target, const real* weight, const real3* shift, int order,
                       int iterations, int project, real3* impulse) {
  real3 direction[3];
  real excess[3];
  real mass[3];
  UNROLL
  for (int k = 0; k < 3; ++k) {
    const real length2 = dot(bond[k], bond[k]);
    const real inverse_length = CHOOSE(REAL(0) < target[k], fast_rsqrt(length2), REAL(0));
    direction[k] = bond[k] * inverse_length;
    mass[k] = CHOOSE(REAL(0) < target[k], fast_reciprocal(weight[0] + weight[k + 1]), REAL(0));
    excess[k] = dot(direction[k], shift[k]) + (project ? REAL(0) : length2 * inverse_length - target[k]);
    impulse[k] = make_real3(REAL(0), REAL(0), REAL(0));
  }
  const real3 reduced_mass = make_real3(mass[0], mass[1], mass[2]);
  const real3 overlap =
      make_real3(dot(direction[1], direction[2]), dot(direction[0], direction[2]), dot(direction[0], direction[1])) *
      weight[0];

  NO_UNROLL
  for (int iteration = 0;; ++iteration) {
    const real3 multiplier =
        star_multipliers(make_real3(excess[0], excess[1], excess[2]), reduced_mass, overlap, order);
    impulse[0] -= direction[0] * multiplier.x;
    impulse[1] -= direction[1] * multiplier.y;
    impulse[2] -= direction[2] * multiplier.z;
    if (project || iteration == iterations) break;
    UNROLL
    for (int k = 0; k < 3; ++k) {
      const real turned = excess_after_turning(corrected_bond(bond, weight, shift, impulse, k), target[k]);
      excess[k] = CHOOSE(REAL(0) < target[k], turned, REAL(0));
    }
  }
}
