// The tile list's sizes, shared by the host and the kernels.
#pragma once

enum {
  // A pack is this many entries. Its mask has a byte for each, with a bit for each of eight i-clusters.
  pack_size = 4,
  tile_clusters = 8,
};

// A super-cluster's list has two sections: the entries that have exclusions, and from `masked_room` on the others.
typedef struct {
  int masked_room, room;  // In entries.
  int slices;             // The sub-groups that share out the packs of one section.
} TileLayout;
