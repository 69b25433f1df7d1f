// Pair interactions that free-energy runs soften as they vanish: Beutler et al., Chem. Phys. Lett. 222, 529, and Gapsys
// et al., J. Chem. Theory Comput. 8, 2373.
#ifndef HWY_TARGET  // Vector code includes these two once for each instruction set.
#pragma once
#include "physics/pair_potential.inc"
#endif

// `lj` and `coulomb` are Beutler's alpha, or Gapsys's scale of the radius within which a potential is a parabola.
typedef struct {
  int gapsys, power;
  real lj, coulomb;
  real fallback_sigma6, least_sigma6;
} SoftCoreShape;

typedef struct {
  real coulomb_cutoff, lj_cutoff;
  real longest_edge;  // Of a Coulomb parabola.
  real coulomb_constant;
  int ewald, lj_mesh;  // A mesh sees the true distance, so the smooth part must too.
} PairLimits;

// A pair's parameters in state A or B. `qq` includes the Coulomb constant, and `mesh_c6` is that of LJ-PME's mesh.
typedef struct {
  real c6, c12, qq, mesh_c6;
} PairState;

// An energy, its F/r, and its derivative by lambda or by the state's absence: 1 less its weight.
typedef struct {
  real energy, force, slope;
} SoftTerm;

INLINE SoftTerm soft_term(real energy, real force, real slope) {
  const SoftTerm term = {energy, force, slope};
  return term;
}

INLINE SoftTerm no_term() { return soft_term(REAL(0), REAL(0), REAL(0)); }

INLINE SoftTerm sum_of_terms(SoftTerm a, SoftTerm b) {
  return soft_term(a.energy + b.energy, a.force + b.force, a.slope + b.slope);
}

INLINE SoftTerm choose_term(real r2, real limit2, SoftTerm within, SoftTerm beyond) {
  return soft_term(CHOOSE(r2 < limit2, within.energy, beyond.energy), CHOOSE(r2 < limit2, within.force, beyond.force),
                   CHOOSE(r2 < limit2, within.slope, beyond.slope));
}

INLINE real sixth_root(real x) { return sqrt(cbrt(x)); }

INLINE real sigma6_of(SoftCoreShape shape, PairState state) {
  return CHOOSE(REAL(0) < fmin(state.c6, state.c12), fmax(state.c12 / state.c6, shape.least_sigma6),
                shape.fallback_sigma6);
}

// Beutler's distance R, with R^6 = r^6 + alpha sigma^6 absence^power, and the derivatives of R^2/2.
typedef struct {
  real r2, inverse_r, by_half_r2, by_absence;
} SoftDistance;

INLINE SoftDistance soft_distance(SoftCoreShape shape, real alpha, PairState state, real r2, real absence) {
  // The floor keeps r^-14 finite where an atom passes through a hard core that has no weight.
  SoftDistance soft = {fmax(r2, REAL(1e-5f)), REAL(0), REAL(1), REAL(0)};
  if (!shape.gapsys && ANY(REAL(0) < alpha)) {
    const real scale = alpha * sigma6_of(shape, state) * (shape.power == 2 ? absence : REAL(1));
    soft.r2 = fmax(cbrt(r2 * r2 * r2 + scale * absence), REAL(1e-5f));
    const real inverse_r4 = REAL(1) / (soft.r2 * soft.r2);
    soft.by_half_r2 = CHOOSE(REAL(0) < alpha, r2 * r2 * inverse_r4, REAL(1));
    soft.by_absence = REAL(shape.power) * scale * inverse_r4 / REAL(6);
  }
  soft.inverse_r = rsqrt(soft.r2);
  return soft;
}

INLINE SoftTerm at_soft_distance(PairTerm term, SoftDistance soft) {
  return soft_term(term.energy, term.force * soft.by_half_r2, -term.force * soft.by_absence);
}

// Gapsys's parabola for `strength` / r^n: its Taylor series at `edge`, which grows as the sixth root of the absence.
INLINE SoftTerm parabola(real strength, real n, real edge, real r, real absence) {
  const real t = REAL(1) - r / edge;
  const real at_edge = strength * pow(edge, -n);
  return soft_term(at_edge * (REAL(1) + n * t * (REAL(1) + REAL(0.5) * (n + REAL(1)) * t)),
                   at_edge * n * (REAL(1) + (n + REAL(1)) * t) / (edge * fmax(r, REAL(1e-6f))),
                   -at_edge * n * (n + REAL(1)) * (n + REAL(2)) * t * t / (REAL(12) * absence));
}

// With Ewald it leaves the smooth part to the caller.
INLINE SoftTerm soft_coulomb(const PairPotential* p, PairLimits limits, SoftCoreShape shape, PairState state, real r2,
                             real absence) {
  const SoftDistance soft = soft_distance(shape, shape.coulomb, state, r2, absence);
  const real cut_r2 = limits.ewald ? r2 : soft.r2;
  const real cutoff2 = limits.coulomb_cutoff * limits.coulomb_cutoff;
  if (!ANY(REAL(0) < fabs(state.qq)) || !ANY(cut_r2 < cutoff2)) return no_term();
  const real inverse_r = soft.inverse_r;
  SoftTerm term = at_soft_distance(pair_term(inverse_r, inverse_r * inverse_r * inverse_r), soft);
  if (shape.gapsys) {
    const real edge = shape.coulomb * sixth_root(absence) * (REAL(1) + fabs(state.qq / limits.coulomb_constant));
    const real capped_edge = fmin(edge, limits.longest_edge);
    const real edge2 = capped_edge * capped_edge;
    if (ANY(r2 < edge2))
      term = choose_term(r2, edge2, parabola(REAL(1), REAL(1), capped_edge, sqrt(r2), absence), term);
    term.slope = CHOOSE(capped_edge < edge, REAL(0), term.slope);
  }
  const SoftTerm rest =
      limits.ewald ? soft_term(p->coulomb_shift, REAL(0), REAL(0)) : at_soft_distance(smooth_coulomb(p, soft.r2), soft);
  term = soft_term(state.qq * (term.energy + rest.energy), state.qq * (term.force + rest.force),
                   state.qq * (term.slope + rest.slope));
  return choose_term(cut_r2, cutoff2, term, no_term());
}

INLINE SoftTerm soft_lennard_jones(const PairPotential* p, PairLimits limits, SoftCoreShape shape, PairState state,
                                   real r2, real absence) {
  if (!ANY(REAL(0) < fabs(state.c6) + fabs(state.c12))) return no_term();
  const SoftDistance soft = soft_distance(shape, shape.lj, state, r2, absence);
  const real cutoff2 = limits.lj_cutoff * limits.lj_cutoff;
  const real cut_r2 = limits.lj_mesh ? r2 : soft.r2;
  if (!ANY(cut_r2 < cutoff2)) return no_term();
  SoftTerm term =
      at_soft_distance(cut_lennard_jones(p, soft.r2, soft.inverse_r, REAL(6) * state.c6, REAL(12) * state.c12), soft);
  if (shape.gapsys) {
    const real edge = shape.lj * sixth_root(REAL(26.0f / 7.0f) * sigma6_of(shape, state) * absence);
    if (ANY(r2 < edge * edge)) {
      const SoftTerm a = parabola(state.c12, REAL(12), edge, sqrt(r2), absence);
      const SoftTerm b = parabola(state.c6, REAL(6), edge, sqrt(r2), absence);
      const real shift = state.c12 * p->repulsion_shift - state.c6 * p->dispersion_shift;
      term = choose_term(r2, edge * edge, soft_term(a.energy - b.energy + shift, a.force - b.force, a.slope - b.slope),
                         term);
    }
  }
  return choose_term(cut_r2, cutoff2, term, no_term());
}

// (1 - lambda) a + lambda b, where a's absence is lambda and b's is 1 - lambda.
INLINE SoftTerm blend(SoftTerm a, SoftTerm b, real lambda) {
  const real rest = REAL(1) - lambda;
  return soft_term(rest * a.energy + lambda * b.energy, rest * a.force + lambda * b.force,
                   b.energy - a.energy + rest * a.slope - lambda * b.slope);
}

// A term that is not softened, with strengths a and b.
INLINE SoftTerm blend_strengths(PairTerm term, real a, real b, real lambda) {
  const real strength = a + lambda * (b - a);
  return soft_term(strength * term.energy, strength * term.force, (b - a) * term.energy);
}

typedef struct {
  SoftTerm coulomb, lj;
} SoftPair;

// A pair that is not excluded. One that repels in both states cannot overlap, and is not softened.
INLINE SoftPair soft_pair(const PairPotential* p, PairLimits limits, SoftCoreShape shape, PairState a, PairState b,
                          real r2, real coulomb_lambda, real lj_lambda) {
  shape.lj = CHOOSE(REAL(0) < fmin(a.c12, b.c12), REAL(0), shape.lj);
  shape.coulomb = CHOOSE(REAL(0) < fmin(a.c12, b.c12), REAL(0), shape.coulomb);
  SoftPair pair;
  pair.coulomb = blend(soft_coulomb(p, limits, shape, a, r2, coulomb_lambda),
                       soft_coulomb(p, limits, shape, b, r2, REAL(1) - coulomb_lambda), coulomb_lambda);
  pair.lj = blend(soft_lennard_jones(p, limits, shape, a, r2, lj_lambda),
                  soft_lennard_jones(p, limits, shape, b, r2, REAL(1) - lj_lambda), lj_lambda);
  const real cutoff2 = limits.coulomb_cutoff * limits.coulomb_cutoff;
  if (limits.ewald && ANY(r2 < cutoff2)) {
    const SoftTerm smooth = blend_strengths(smooth_coulomb(p, r2), a.qq, b.qq, coulomb_lambda);
    pair.coulomb = sum_of_terms(pair.coulomb, choose_term(r2, cutoff2, smooth, no_term()));
  }
  if (limits.lj_mesh) {
    const SoftTerm smooth = blend_strengths(lj_mesh_correction(p, r2, REAL(1)), a.mesh_c6, b.mesh_c6, lj_lambda);
    pair.lj = sum_of_terms(pair.lj, choose_term(r2, limits.lj_cutoff * limits.lj_cutoff, smooth, no_term()));
  }
  return pair;
}

// The smooth part of an Ewald sum at any distance, for excluded pairs.
INLINE PairTerm smooth_ewald(const PairPotential* p, real cutoff, real r2) {
  const PairTerm within = smooth_coulomb(p, r2);
  if (!ANY(cutoff * cutoff < r2)) return within;
  const real inverse_r = rsqrt(r2);
  const real energy = p->gaussian ? within.energy : -inverse_r;
  const real peak = p->gaussian ? REAL(1.1283791670955126f) * p->beta * exp(-p->beta * p->beta * r2) : REAL(0);
  return pair_term(CHOOSE(cutoff * cutoff < r2, energy, within.energy),
                   CHOOSE(cutoff * cutoff < r2, (energy + peak) * inverse_r * inverse_r, within.force));
}
