// The plain structs and constants that the host and the kernels share.
#pragma once

enum {
  cluster_size = 8,
  // A super-cluster is a run of slots whose atoms are close together.
  super_cluster_size = 64,
  // A filler slot has no atom and no charge, and is this far out on every axis.
  filler_position = -1000000,
  // Each entry of a table of sums exists this many times, so that atomic adds seldom meet.
  sum_replicas = 16,
  // The 64-bit words that a slot takes in exact sums of forces.
  exact_force_words = 16,
  // The ledger starts with the virial, -1/2 sum of r (x) F, row by row.
  ledger_virial = 0,
  // A shift is -2..2 times the first box vector, and -1..1 times each of the others.
  shift_count = 45,
  shift_none = 22,
};

// The search grid: columns in x and y, each cut into thin bins along z, over the brick [0, xx) x [0, yy) x [0, zz).
typedef struct {
  int columns_x, columns_y, bins_z;
} GridShape;

// What an entry of the halo's mail has in place of a slot.
enum { entry_unused = -1, entry_status = -2, entry_unsorted = -3 };

// The box's lower triangle. An axis that is not periodic has a zero in `inverse_*`.
typedef struct {
  float xx, yx, yy, zx;
  float zy, zz, inverse_xx, inverse_yy;
  float inverse_zz, corner_x, corner_y, corner_z;  // The corner is zero unless no axis is periodic.
} DeviceBox;

enum {
  trouble_none = 0,
  trouble_list_full = 1,
  trouble_not_finite = 2,
  trouble_constraint = 3,
  trouble_box_too_small = 4,
  trouble_too_far_apart = 5,
  trouble_exclusion_stretched = 9,
  trouble_left_region = 10,
  trouble_list_outrun = 11,
  trouble_exclusion_too_far = 12,
  trouble_halted = 13,  // A force on the host has ended the run.
  trouble_domain_full = 14,
  trouble_elsewhere = 15,  // Another rank has had trouble.
  first_module_trouble = 100,
};

// A constraint that turned past `lincs-warnangle` in one step.
typedef struct {
  int is_set, step_offset, first_atom, second_atom;
  float cosine;
} Turn;

// What a batch tells the host besides its trouble.
typedef struct {
  Turn turn;           // The first.
  float kinetic;       // At the last step: the mean kinetic energy of an atom,
  float list_entries;  // and the mean length of a cluster's outer list.
} BatchNotes;

// Of the atoms that have outrun a pair list: the greatest distance that one has moved, and the greatest sum of that and
// the radius of its core. Both are the bits of floats, for atomic maxima.
typedef struct {
  int distance, reach;
} Displacement;

// It starts with the first thing that went wrong in a batch of steps. Kernels run on after it, so they must stay within
// their buffers and end whatever the positions are. The host then goes back to the start of the batch.
typedef struct {
  int trouble;
  int step_offset;
  int atom;     // Or -1. With trouble_not_finite and trouble_constraint, and in a turn, kernels give its place.
  int partner;  // Only for a trouble between two atoms.
  Displacement outer, inner;
  int list_age;           // The steps from the search to the look that found those two.
  BatchNotes open_notes;  // Of the running batch, whose end moves them to `notes`.
  BatchNotes notes;
} Status;
