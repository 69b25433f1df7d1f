// The forces of a row's far entries, in half precision and for two i-atoms at once. There F/r is small and smooth: a
// polynomial in u = max(0, R^2 - r^2) with no constant term, so it needs neither a root nor a test of the cut-off R.
#pragma once

#include "device/dialect/halves.inc"
#include "forces/nonbonded/pair.inc"

FLOAT_OPTIONS(OPT_FAR_CUTOFF2, OPT_FAR_COULOMB_1, OPT_FAR_COULOMB_2, OPT_FAR_COULOMB_3, OPT_FAR_COULOMB_4,
              OPT_FAR_COULOMB_5, OPT_FAR_LJ_1, OPT_FAR_LJ_2, OPT_FAR_LJ_3, OPT_FAR_LJ_4, OPT_FAR_REPULSION)

// One number for each i-atom.
typedef struct __attribute__((aligned(16))) {
  Halves couples[couple_count];
} FarValues;

typedef struct {
  FarValues x, y, z;
} FarVectors;

typedef struct {
  FarVectors positions, forces;
  FarValues charges;
} FarCluster;

// The little that is left of the repulsion counts against the dispersion. `c` is an entry of the LJ table.
INLINE float far_lj_strength(float2 c) { return c.x - OPT_FAR_REPULSION * c.y; }

// Fillers are too far out for half precision. Having neither charge nor LJ, they may be anywhere.
INLINE Halves far_coordinates(float a, float b) { return halves_max(make_halves(a, b), twice(-1e4f)); }

INLINE void load_far_cluster(FarCluster* cluster, const float4* atoms) {
  UNROLL
  for (int k = 0; k < couple_count; ++k) {
    const float4 a = atoms[2 * k];
    const float4 b = atoms[2 * k + 1];
    cluster->positions.x.couples[k] = far_coordinates(a.x, b.x);
    cluster->positions.y.couples[k] = far_coordinates(a.y, b.y);
    cluster->positions.z.couples[k] = far_coordinates(a.z, b.z);
    cluster->charges.couples[k] = make_halves(a.w, b.w);
    cluster->forces.x.couples[k] = cluster->forces.y.couples[k] = cluster->forces.z.couples[k] = twice(0.0f);
  }
}

// F/r over u, for unit charges or a unit strength.
INLINE Halves far_coulomb(Halves u) {
  Halves sum = halves_fma(twice(OPT_FAR_COULOMB_5), u, twice(OPT_FAR_COULOMB_4));
  sum = halves_fma(halves_fma(sum, u, twice(OPT_FAR_COULOMB_3)), u, twice(OPT_FAR_COULOMB_2));
  return halves_fma(sum, u, twice(OPT_FAR_COULOMB_1));
}

INLINE Halves far_lj(Halves u) {
  const Halves sum = halves_fma(twice(OPT_FAR_LJ_4), u, twice(OPT_FAR_LJ_3));
  return halves_fma(halves_fma(sum, u, twice(OPT_FAR_LJ_2)), u, twice(OPT_FAR_LJ_1));
}

INLINE float minus_both(Halves a) {
  return floats_of(halves_sum(halves_negated(first_twice(a)), halves_negated(second_twice(a)))).x;
}

// Returns the force on the j-atom.
INLINE float3 interact_far(FarCluster* cluster, float4 j_atom, FarValues lj_strengths) {
  const Halves xy = make_halves(j_atom.x, j_atom.y);
  const Halves zq = make_halves(j_atom.z, j_atom.w);
  Halves on_x, on_y, on_z;
  UNROLL
  for (int k = 0; k < couple_count; ++k) {
    const Halves x = halves_sum(cluster->positions.x.couples[k], halves_negated(first_twice(xy)));
    const Halves y = halves_sum(cluster->positions.y.couples[k], halves_negated(second_twice(xy)));
    const Halves z = halves_sum(cluster->positions.z.couples[k], halves_negated(first_twice(zq)));
    const Halves rest = halves_fma(halves_negated(y), y, halves_fma(halves_negated(x), x, twice(OPT_FAR_CUTOFF2)));
    const Halves u = halves_clamped_fma(halves_negated(z), z, rest);
    const Halves coulomb =
        halves_product(halves_product(cluster->charges.couples[k], second_twice(zq)), far_coulomb(u));
    const Halves force = halves_product(halves_fma(lj_strengths.couples[k], far_lj(u), coulomb), u);

    FarVectors* sums = &cluster->forces;
    sums->x.couples[k] = halves_fma(x, force, sums->x.couples[k]);
    sums->y.couples[k] = halves_fma(y, force, sums->y.couples[k]);
    sums->z.couples[k] = halves_fma(z, force, sums->z.couples[k]);
    on_x = k == 0 ? halves_product(x, force) : halves_fma(x, force, on_x);
    on_y = k == 0 ? halves_product(y, force) : halves_fma(y, force, on_y);
    on_z = k == 0 ? halves_product(z, force) : halves_fma(z, force, on_z);
    if (OPT_EARLY_LOADS && k == 0) keep_order();
  }
  return make_float3(minus_both(on_x), minus_both(on_y), minus_both(on_z));
}

// As the first two levels of fold_over_lanes. It leaves each lane one couple.
INLINE float2 fold_far_forces(ITEM_PARAM, FarValues sums) {
  UNROLL_COLLECTIVE
  for (int partner = 1; partner <= 2; partner *= 2) {
    const bool upper = (LANE_ID & partner) != 0;
    const int kept = couple_count / 2 / partner;
    UNROLL_COLLECTIVE
    for (int k = 0; k < kept; ++k) {
      const Halves low = sums.couples[k];
      const Halves high = sums.couples[k + kept];
      const Halves given = upper ? low : high;
      sums.couples[k] = halves_sum(upper ? high : low, subgroup_shuffle_xor_halves(given, partner));
    }
  }
  return floats_of(sums.couples[0]);
}
