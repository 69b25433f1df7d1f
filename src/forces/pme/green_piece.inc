// Evaluates a tabulated Green's function. Vector code includes this once for each instruction set.

// G and -(dG/dk) / k, from the cubic c0 + c1 t + c2 t^2 + c3 t^3. For Coulomb's potential, the cubic is G k^2.
INLINE float2 green_of_piece(real c0, real c1, real c2, real c3, real t, real pieces_per_wave_number, real inverse_k,
                             int is_coulomb) {
  const real value = c0 + t * (c1 + t * (c2 + t * c3));
  const real decay = -(c1 + t * (REAL(2) * c2 + REAL(3) * t * c3)) * pieces_per_wave_number * inverse_k;
  if (!is_coulomb) return make_float2(value, decay);
  const real inverse_k2 = inverse_k * inverse_k;
  return make_float2(value * inverse_k2, (decay + REAL(2) * (value * inverse_k2)) * inverse_k2);
}
