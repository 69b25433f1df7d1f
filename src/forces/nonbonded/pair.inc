// One pair of atoms, and the sums over pairs: what the row kernel and the tile kernel share.
#pragma once

#include "forces/nonbonded/potential_options.inc"
#include "pairs/entries.inc"

FLOAT_OPTIONS(OPT_COULOMB, OPT_CUTOFF2, OPT_COULOMB_CUTOFF2, OPT_LJ_CUTOFF2, OPT_FADE_CUTOFF2)

typedef struct {
  float4 position;
  int kind;
  // A cluster meets each of its own pairs twice, so those count half and their j-forces are dropped.
  float weight;
} JAtom;

// A lane's sums. The energies are for one pair of groups at a time, in which neighbours seldom differ.
typedef struct {
  float coulomb, lj;
  int group_pair;
  Moment moment;
} Sums;

typedef struct {
  GLOBAL const float2* lj;  // 6 c6 and 12 c12.
  GLOBAL const float* mesh_c6;
  GLOBAL double* ledger;
  int coulomb_entry, lj_entry, first_group_entry;
} Tables;

INLINE int lj_type(int kind) { return OPT_ENERGY_GROUPS > 1 ? kind_lj_type(kind) : kind; }
INLINE uint lj_pair(int i_kind, int j_kind) { return (uint)(lj_type(i_kind) * OPT_LJ_TYPES + lj_type(j_kind)); }

INLINE Sums zero_sums() {
  const Sums sums = {0.0f, 0.0f, 0, zero_moment()};
  return sums;
}

INLINE void flush_group_energies(ITEM_PARAM, Tables tables, Sums* sums) {
  add_sum(ITEM, tables.ledger, tables.first_group_entry + 2 * sums->group_pair, sums->coulomb);
  add_sum(ITEM, tables.ledger, tables.first_group_entry + 2 * sums->group_pair + 1, sums->lj);
  add_sum(ITEM, tables.ledger, tables.coulomb_entry, sums->coulomb);
  add_sum(ITEM, tables.ledger, tables.lj_entry, sums->lj);
  sums->coulomb = sums->lj = 0.0f;
}

// Adds `force` times `d` to one sum and takes it from the other, if the pair is within the cut-off.
INLINE void add_pair_force(float r2, float cutoff2, float3 d, float force, float3* i_sum, float3* j_sum) {
#if PTX_ARCHITECTURE
  float ix = i_sum->x, iy = i_sum->y, iz = i_sum->z, jx = j_sum->x, jy = j_sum->y, jz = j_sum->z;
  // As a predicate on the six sums the test costs one instruction. The compiler would branch or select.
  asm("{ .reg .pred p; .reg .f32 minus; setp.lt.ftz.f32 p, %10, %11; neg.ftz.f32 minus, %9;"
      "@p fma.rn.ftz.f32 %0, %6, %9, %0; @p fma.rn.ftz.f32 %1, %7, %9, %1; @p fma.rn.ftz.f32 %2, %8, %9, %2;"
      "@p fma.rn.ftz.f32 %3, %6, minus, %3; @p fma.rn.ftz.f32 %4, %7, minus, %4; @p fma.rn.ftz.f32 %5, %8, minus, %5; }"
      : "+f"(ix), "+f"(iy), "+f"(iz), "+f"(jx), "+f"(jy), "+f"(jz)
      : "f"(d.x), "f"(d.y), "f"(d.z), "f"(force), "f"(r2), "f"(cutoff2));
  *i_sum = make_float3(ix, iy, iz);
  *j_sum = make_float3(jx, jy, jz);
#else
  const float3 pair_force = d * (r2 < cutoff2 ? force : 0.0f);
  *i_sum += pair_force;
  *j_sum -= pair_force;
#endif
}

// The F/r of force-switched LJ, if the repulsion is switched by the same factor as the dispersion. The host allows that
// where it changes the force by less than rounding does.
INLINE float force_with_shared_switch(ForceSwitch dispersion, float r2, float inv_r, float2 c) {
  const float inv_r2 = inv_r * inv_r;
  const float inv_r4 = inv_r2 * inv_r2;
  // The upper bound is beyond the cut-off. With it, the clamp is free.
  const float s = clamped_fma(r2, inv_r, -OPT_SWITCH_RADIUS);
  return (c.y * (inv_r4 * inv_r2) - c.x) * (inv_r4 * inv_r4 + (s * inv_r) * (s * switch_force(dispersion, s)));
}

// With OPT_CLAMPS the unit of length is the Coulomb cut-off, where that force is exactly 0. A clamp of the distance,
// which is free, then does for the test of the cut-off. The padding of a row is so far away that nearly 0 would not do.
#define CLAMPS (OPT_CLAMPS && EXACT_ROOT_OF_ONE)

// For a pair that has no LJ and is not excluded.
INLINE void add_clamped_pair(float4 i_atom, float4 j_atom, float3* i_force, float3* j_force, bool starts_j_force) {
  const PairPotential potential = POTENTIAL_FROM_OPTIONS;
  const float3 d = xyz(i_atom) - xyz(j_atom);
  const float r2 = clamped_fma(d.z, d.z, squared_distance(0.0f, d.x, d.y));
  const float force = i_atom.w * (j_atom.w * cut_coulomb(&potential, r2, fast_rsqrt(r2), 1.0f).force);
  *i_force += d * force;
  *j_force = starts_j_force ? d * -force : *j_force + d * -force;
}

// The F/r that end_coulomb gives, in fewer instructions. Beyond 1, the smooth part is -1/r^3.
INLINE float clamped_coulomb_force(const PairPotential* potential, float r2, float inv_r) {
  const float root = fast_rsqrt(r2), inv_r2 = root * root;
  return smooth_coulomb(potential, fmin(r2, 1.0f)).force * clamped_fma(root, inv_r2, 0.0f) + inv_r * inv_r2;
}

// Returns the squared distance. The i-atom's w is its charge times the Coulomb constant, and `c` is the pair's entry in
// the LJ table.
INLINE float add_pair(ITEM_PARAM, float4 i_atom, int i_kind, JAtom j, bool included, bool masked, bool has_lj, float2 c,
                      Tables tables, Sums* sums, float3* i_force, float3* j_force, bool starts_j_force) {
  const PairPotential potential = POTENTIAL_FROM_OPTIONS;
  const float3 d = xyz(i_atom) - xyz(j.position);
  const float r2 = squared_distance(d.x, d.y, d.z);
  const float inv_r = included ? fast_rsqrt(r2) : 0.0f;
  const float charges = i_atom.w * j.position.w;
  const PairTerm within = cut_coulomb(&potential, r2, inv_r, included ? 1.0f : 0.0f);
  const PairTerm ended = end_coulomb(within, r2, OPT_COULOMB_CUTOFF2, included ? 1.0f : 0.0f);
  const bool clamps = CLAMPS && OPT_COULOMB_CUTOFF2 < OPT_CUTOFF2 && masked;
  const bool reaches_further = OPT_COULOMB_CUTOFF2 < OPT_CUTOFF2 && (has_lj || !included || clamps);
  const float cutoff2 = reaches_further ? OPT_CUTOFF2 : OPT_COULOMB_CUTOFF2;
  // With a branch here, the masked bodies would spill registers.
  const PairTerm coulomb =
      pair_term(reaches_further ? ended.energy : within.energy, reaches_further ? ended.force : within.force);
  float force = charges * (clamps ? clamped_coulomb_force(&potential, r2, inv_r) : coulomb.force);

  float lj_energy = 0.0f;
  if (has_lj) {
    PairTerm lj = cut_lennard_jones(&potential, r2, inv_r, c.x, c.y);
    if (!included) lj.energy = 0.0f;
    if (OPT_LJ_MESH) {
      const float c6 = tables.mesh_c6[lj_pair(i_kind, j.kind)];
      const PairTerm mesh = lj_mesh_correction(&potential, r2, included ? 1.0f : 0.0f);
      lj = pair_term(lj.energy + c6 * mesh.energy, lj.force + c6 * mesh.force);
    }
    if (OPT_SHARED_SWITCH) lj.force = force_with_shared_switch(potential.dispersion_switch, r2, inv_r, c);
    if (OPT_LJ_CUTOFF2 == OPT_CUTOFF2 || r2 < OPT_LJ_CUTOFF2) {
      force += lj.force;
      lj_energy = lj.energy;
    }
  }

  const float share = OPT_FADE_CUTOFF2 > 0.0f && !included ? exclusion_share(r2, OPT_FADE_CUTOFF2) : 1.0f;
  force *= share;

  if (starts_j_force) {
    const float within_cutoff = r2 < cutoff2 ? force : 0.0f;
    *i_force += d * within_cutoff;
    *j_force = d * -within_cutoff;
  } else {
    add_pair_force(r2, cutoff2, d, force, i_force, j_force);
  }
  if (OPT_ENERGY && r2 < cutoff2) {
    const int group_pair = kind_energy_group(i_kind) * OPT_ENERGY_GROUPS + kind_energy_group(j.kind);
    if (OPT_ENERGY_GROUPS > 1 && group_pair != sums->group_pair) {
      flush_group_energies(ITEM, tables, sums);
      sums->group_pair = group_pair;
    }
    sums->coulomb += share * j.weight * coulomb_energy(charges, coulomb, inv_r);
    sums->lj += share * j.weight * lj_energy;
  }
  return r2;
}

INLINE bool is_nonzero(float3 force) {
  return (float_as_int(force.x) | float_as_int(force.y) | float_as_int(force.z)) != 0;
}

// All lanes of the sub-group call this together.
INLINE void add_sums_to_ledger(ITEM_PARAM, Tables tables, Sums* sums) {
  if (OPT_VIRIAL) add_virial(ITEM, tables.ledger, sums->moment);
  if (OPT_ENERGY && OPT_ENERGY_GROUPS > 1) {
    flush_group_energies(ITEM, tables, sums);
  } else if (OPT_ENERGY) {
    add_subgroup_sum(ITEM, tables.ledger, tables.coulomb_entry, sums->coulomb);
    add_subgroup_sum(ITEM, tables.ledger, tables.lj_entry, sums->lj);
  }
}
