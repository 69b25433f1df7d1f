// How sub-groups share out a tile list and read it.
//
// A tile is OPT_TILE_I i-atoms by OPT_TILE_J j-atoms. A sub-group takes eight i-clusters of that size, which are a
// super-cluster or half of one, against the same part of each j-cluster in a slice of the list. It has inner masks of
// its own. The sub-groups of a work-group have the same i-atoms.
#pragma once

#include "pairs/entries.inc"
#include "pairs/tile_layout.inc"

#define I_ATOMS (tile_clusters * OPT_TILE_I)
#define I_PARTS (cluster_size / OPT_TILE_I)
#define J_PARTS (cluster_size / OPT_TILE_J)

// The lanes are a rectangle. If it is smaller than a tile, it covers that in several rounds.
#define I_LANES (SUBGROUP_WIDTH < OPT_TILE_I ? SUBGROUP_WIDTH : OPT_TILE_I)
#define J_LANES (SUBGROUP_WIDTH / I_LANES)
#define I_LANE (LANE_ID & (I_LANES - 1))
#define J_LANE (LANE_ID / I_LANES)
enum { most_i_rounds = SUBGROUP_WIDTH < cluster_size ? super_cluster_size / SUBGROUP_WIDTH : tile_clusters };

// Entries are loaded a lane each, ahead of their use. Without native shuffles they are handed round in local memory.
#define PREFETCHES (!WITHOUT_PREFETCH && SUBGROUP_WIDTH >= pack_size)

// What a work-group keeps in local memory. Positions are relative to the super-cluster's first.
typedef struct {
  float4 i_atoms[super_cluster_size];
  float4 shifts[GROUP_SIZE / SUBGROUP_WIDTH][shift_away + 1];
  uint prefetched[GROUP_SIZE];
} Stage;

// A sub-group's share of the list.
typedef struct {
  int list, i_part, j_part, slice;
  int first_slot;
  TileLayout layout;
  int2 lengths;
  GLOBAL const uint* entries;
  GLOBAL const uint* outer_masks;
  int64 first_inner_mask;
  uint prefetched;
} Share;

// The launch covers every `parts`th super-cluster from `part` on.
INLINE Share find_share(ITEM_PARAM, int part, int parts, TileLayout layout, GLOBAL const int2* lengths,
                        GLOBAL const uint* entries, GLOBAL const uint* outer_masks) {
  const int subgroups = GROUP_SIZE / SUBGROUP_WIDTH;
  const int groups_per_list = I_PARTS * J_PARTS * layout.slices / subgroups;
  const int first_of_group = GROUP_ID % groups_per_list * subgroups;
  const int subgroup = first_of_group + (subgroups > 1 ? SUBGROUP_ID : 0);
  Share share;
  share.list = GROUP_ID / groups_per_list * parts + part;
  share.i_part = first_of_group / (J_PARTS * layout.slices);
  share.slice = subgroup / J_PARTS % layout.slices;
  share.j_part = subgroup % J_PARTS;
  share.first_slot = share.list * super_cluster_size + share.i_part * I_ATOMS;
  share.layout = layout;
  share.lengths = lengths[share.list];
  share.entries = entries + (int64)share.list * layout.room;
  share.outer_masks = outer_masks + (int64)share.list * (layout.room / pack_size);
  share.first_inner_mask =
      (((int64)share.list * I_PARTS + share.i_part) * J_PARTS + share.j_part) * (layout.room / pack_size);
  share.prefetched = 0;
  return share;
}

// It is the same for the whole work-group.
INLINE bool list_is_empty(const Share* share) { return share->lengths.x + share->lengths.y == 0; }

// Ends with a barrier of the work-group.
INLINE void fill_stage(ITEM_PARAM, LOCAL Stage* stage, const Share* share, GLOBAL const float4* positions,
                       DeviceBox box, float charge_factor) {
  // Fillers all have one position, so those among the i-atoms are moved away from those among the j-atoms.
  const float farthest = -1e5f;
  const float3 origin = xyz(positions[share->list * super_cluster_size]);
  for (int i = LOCAL_ID; i < I_ATOMS; i += GROUP_SIZE) {
    const float4 atom = positions[share->first_slot + i];
    const float3 r = xyz(atom) - origin;
    stage->i_atoms[i] = make_float4(fmax(r.x, farthest), r.y, r.z, atom.w * charge_factor);
  }
  fill_shift_table(ITEM, stage->shifts[SUBGROUP_ID], box, origin, 1.0f);
  group_barrier();
}

// The first and the end of the sub-group's packs in a section.
INLINE int2 packs_of_slice(const Share* share, bool masked) {
  const int first = masked ? 0 : share->layout.masked_room / pack_size;
  const int packs = ((masked ? share->lengths.x : share->lengths.y) + pack_size - 1) / pack_size;
  return make_int2(first + packs * share->slice / share->layout.slices,
                   first + packs * (share->slice + 1) / share->layout.slices);
}

// The search knows only clusters of eight, so each of its bits stands for two i-clusters of four.
INLINE uint outer_mask(const Share* share, int pack) {
  uint mask = share->outer_masks[pack];
  if (I_PARTS == 1) return mask;
  mask = (mask >> (4 * share->i_part)) & 0x0f0f0f0fu;
  mask = (mask | (mask << 2)) & 0x33333333u;
  return ((mask | (mask << 1)) & 0x55555555u) * 3u;
}

// It is called for each pack from `first_pack` on, before entry_of_pack. It may read past the end of the list.
INLINE void prefetch_entries(ITEM_PARAM, LOCAL Stage* stage, Share* share, int first_pack, int pack) {
  if (!PREFETCHES || (((pack - first_pack) * pack_size) & (SUBGROUP_WIDTH - 1)) != 0) return;
  share->prefetched = subgroup_block_read(share->entries + pack * pack_size);
  if (NATIVE_SHUFFLES) return;
  subgroup_barrier();
  stage->prefetched[LOCAL_ID] = share->prefetched;
  subgroup_barrier();
}

INLINE uint entry_of_pack(ITEM_PARAM, LOCAL const Stage* stage, const Share* share, int first_pack, int pack, int k) {
  if (!PREFETCHES) return share->entries[pack * pack_size + k];
  const int lane = ((pack - first_pack) * pack_size + k) & (SUBGROUP_WIDTH - 1);
  if (!NATIVE_SHUFFLES) return stage->prefetched[LOCAL_ID - LANE_ID + lane];
  return (uint)subgroup_shuffle_int(share->prefetched, lane);
}

// The lane's first atom in each j-cluster.
INLINE int first_j_atom(ITEM_PARAM, const Share* share) { return share->j_part * OPT_TILE_J + J_LANE; }

INLINE float4 shifted_atom(ITEM_PARAM, LOCAL const Stage* stage, GLOBAL const float4* positions, uint entry) {
  const float4 atom = positions[entry_slot(entry)];
  return with_w(xyz(atom) + xyz(stage->shifts[SUBGROUP_ID][entry_shift(entry)]), atom.w);
}

// The bit, in an entry's byte, of the i-cluster that a round belongs to; none for a round past the last.
INLINE uint bit_of_round(int round) { return round * I_LANES < I_ATOMS ? 1u << (round * I_LANES / OPT_TILE_I) : 0u; }

// Keeps the tiles in which any lane has found a pair within the inner radius.
INLINE void store_inner_mask(ITEM_PARAM, GLOBAL uint* mask, uint near) {
  UNROLL_COLLECTIVE
  for (int partner = SUBGROUP_WIDTH / 2; partner > 0; partner /= 2)
    near |= (uint)subgroup_shuffle_xor_int(near, partner);
  if (LANE_ID == 0) *mask = near;
}
