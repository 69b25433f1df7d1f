// LINCS (Hess, Bekker, Berendsen and Fraaije, J. Comput. Chem. 18, 1463).
#pragma once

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
