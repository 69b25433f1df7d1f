// Which atoms of the outer list are near an i-cluster. Each lane has an outer entry. A *team* of neighbouring lanes
// tests its entries together, a couple of atoms to a lane, so that each load takes whole clusters.
#pragma once

#include "device/dialect/halves.inc"
#include "pairs/entries.inc"

enum { team_size = SUBGROUP_WIDTH < couple_count ? SUBGROUP_WIDTH : couple_count };

// Near the origin, |i - j|^2 = |j|^2 + (|i|^2 - 2 i.j) takes three operations a pair. This holds -2 i and |i|^2.
typedef struct __attribute__((aligned(2 * sizeof(Halves)))) {
  Halves xy, zw;
} Plane;

typedef struct {
  Plane planes[cluster_size];
  Halves coulomb, lj, far, outer;  // Bounds on the squared distance.
  Halves least_of_rest;  // Huge if only the first half of the i-atoms has LJ, so that the rest do not count for it.
} Sieve;

// The origin is the first i-atom, which also stands in for the fillers.
INLINE Plane plane_of(float3 atom, float3 origin) {
  const bool is_filler = atom.x < (float)(filler_position / 2);
  const float3 r = is_filler ? make_float3(0.0f, 0.0f, 0.0f) : atom - origin;
  const Plane plane = {make_halves(-2.0f * r.x, -2.0f * r.y), make_halves(-2.0f * r.z, dot(r, r))};
  return plane;
}

// Rounding moves the radius a little either way, which the buffer takes up. If that is too thin, or the cluster too
// wide, the bound grows so that no pair within the cut-off is lost.
INLINE Halves squared_bound(float radius, float buffer, float width2) {
  const float cutoff = radius - buffer, widest_for_halves = 4096.0f, all = 1e30f;
  const float rounding = width2 < widest_for_halves ? (radius * radius + width2) / 128.0f : all;
  return twice(OPT_HALVES ? fmax(radius * radius, cutoff * cutoff + rounding) : radius * radius);
}

INLINE void make_sieve(Sieve* sieve, LOCAL const Plane* planes, RowRadii radii, int lj_atoms) {
  Halves widest = twice(0.0f);
  UNROLL
  for (int i = 1; i < cluster_size; ++i) {
    sieve->planes[i] = planes[i];
    widest = halves_max(widest, sieve->planes[i].zw);
  }
  const float width2 = floats_of(widest).y;
  sieve->coulomb = squared_bound(radii.coulomb, radii.buffer, width2);
  sieve->lj = squared_bound(radii.lj, radii.buffer, width2);
  sieve->far = squared_bound(radii.far, radii.buffer, width2);
  sieve->outer = squared_bound(radii.outer, 0.0f, width2);
  sieve->least_of_rest = twice(lj_atoms <= cluster_size / 2 ? 1e30f : -1e30f);
}

// Bits for the atoms beyond the bound for Coulomb, beyond the one for far entries or else for LJ, and beyond the outer
// radius.
typedef struct {
  uint coulomb, other, outer;
} Beyond;

INLINE Halves plus_square(Halves sum, Halves x, Halves y, Halves z) {
  return halves_fma(z, z, halves_fma(y, y, halves_fma(x, x, sum)));
}

// Each of the two atoms has 16 bits.
INLINE Beyond sift_couple(const Sieve* sieve, float3 a, float3 b) {
  const Halves x = make_halves(a.x, b.x), y = make_halves(a.y, b.y), z = make_halves(a.z, b.z);
  Halves nearest = twice(0.0f), nearest_of_half = nearest;
  UNROLL
  for (int i = 1; i < cluster_size; ++i) {
    const Plane p = sieve->planes[i];
    if (i == cluster_size / 2) nearest_of_half = nearest;
    const Halves sum = halves_fma(second_twice(p.xy), y, halves_fma(first_twice(p.xy), x, second_twice(p.zw)));
    nearest = halves_min(nearest, halves_fma(first_twice(p.zw), z, sum));
  }
  const Halves least = plus_square(nearest, x, y, z);
  const Halves for_lj = plus_square(halves_min(nearest_of_half, halves_max(nearest, sieve->least_of_rest)), x, y, z);
  const Beyond beyond = {halves_greater(least, sieve->coulomb),
                         OPT_FAR ? halves_greater(least, sieve->far) : halves_greater(for_lj, sieve->lj),
                         halves_greater(least, sieve->outer)};
  return beyond;
}

// Takes the bits of the lane's own entry from its team. Each entry has a byte in both halves of one of two words.
INLINE uint own_bits(ITEM_PARAM, uint first, uint second) {
  uint bits = (first * 0x10001u) >> 16 | ((second * 0x10001u) & 0xffff0000u);
  UNROLL_COLLECTIVE
  for (int partner = 1; partner < team_size; partner *= 2) bits |= (uint)subgroup_shuffle_xor_int(bits, partner);
  return bits >> (LANE_ID % team_size * cluster_size) & 255u;
}

// `candidates` holds each lane's shift, and its cluster's first slot. Each atom of the lane's own cluster gets a bit.
INLINE Beyond sift_entries(ITEM_PARAM, const Sieve* sieve, GLOBAL const float4* positions,
                           LOCAL const float4* candidates) {
  const int member = LANE_ID % team_size;
  LOCAL const float4* team = candidates + (LANE_ID & -team_size);
  float3 couples[couple_count][2];
  UNROLL
  for (int round = 0; round < couple_count; ++round) {
    const float4 candidate = team[round * team_size / couple_count];
    GLOBAL const float4* atoms = positions + 2 * (round * team_size % couple_count + member);
    KEEP_POINTER(atoms);
    atoms += float_as_int(candidate.w);
    couples[round][0] = xyz(atoms[0]) + xyz(candidate);
    couples[round][1] = xyz(atoms[1]) + xyz(candidate);
  }
  Beyond words[2] = {{0, 0, 0}, {0, 0, 0}};
  UNROLL
  for (int round = 0; round < couple_count; ++round) {
    const int couple = round * team_size % couple_count + member, entry = round * team_size / couple_count;
    const Beyond beyond = sift_couple(sieve, couples[round][0], couples[round][1]);
    const uint bits = 0x20001u << (2 * couple + entry % 2 * cluster_size);
    words[entry / 2].coulomb |= beyond.coulomb & bits;
    words[entry / 2].other |= beyond.other & bits;
    words[entry / 2].outer |= beyond.outer & bits;
  }
  const Beyond own = {own_bits(ITEM, words[0].coulomb, words[1].coulomb),
                      OPT_FAR || OPT_TWO_RADII ? own_bits(ITEM, words[0].other, words[1].other) : 255u,
                      OPT_TRIMS ? own_bits(ITEM, words[0].outer, words[1].outer) : 0u};
  return own;
}
