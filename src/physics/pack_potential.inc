// The pair potential for vector code, which includes this after pack_dialect.h, once for each instruction set.
#include "physics/pair_potential.inc"

INLINE PairPotential in_all_lanes(const exact::PairPotential& from) {
  PairPotential p;
  p.gaussian = from.gaussian;
  p.terms = from.terms;
  p.lj_switch = from.lj_switch;
  UNROLL
  for (int n = 0; n < pair_max_terms; ++n) {
    p.polynomial[n] = REAL(from.polynomial[n]);
    p.denominator[n] = REAL(from.denominator[n]);
  }
  p.beta = REAL(from.beta);
  p.coulomb_shift = REAL(from.coulomb_shift);
  p.switch_radius = REAL(from.switch_radius);
  p.inverse_switch_width = REAL(from.inverse_switch_width);
  p.dispersion_switch = {REAL(from.dispersion_switch.a), REAL(from.dispersion_switch.b)};
  p.repulsion_switch = {REAL(from.repulsion_switch.a), REAL(from.repulsion_switch.b)};
  p.dispersion_shift = REAL(from.dispersion_shift);
  p.repulsion_shift = REAL(from.repulsion_shift);
  p.lj_beta2 = REAL(from.lj_beta2);
  p.lj_mesh_shift = REAL(from.lj_mesh_shift);
  return p;
}
