// The tables of pulling, which the host and the kernels share.
#pragma once

enum {
  // A sub-group works on at most this many atoms of one group.
  pull_chunk_size = 256,
  // The groups of a coordinate, in pairs.
  pull_most_members = 6,
};

// In the order of PullCoordinate's.
enum { pull_umbrella, pull_constant_force, pull_flat_bottom, pull_flat_bottom_high };
enum {
  pull_distance,
  pull_direction,
  pull_cylinder,
  pull_direction_periodic,
  pull_direction_relative,
  pull_angle,
  pull_dihedral,
  pull_angle_axis,
};

// A coordinate's entries in the ledger.
enum {
  pull_value_entry = 0,
  pull_reference_entry = 1,
  pull_force_entry = 2,
  pull_separation_entries = 3,
  pull_centre_entries = 12,
  pull_entry_count = 30,
};

// Its reasons to stop a run, counted from the first code that the registry has given it.
enum { pull_too_far, pull_reference_out_of_range, pull_cylinder_empty };

// `share` is the atom's part of its group's weighted mass.
typedef struct {
  int atom;
  float share;
} PullAtom;

// A run of PullAtoms. `owner` is a group, or a coordinate times pull_most_members plus a member.
typedef struct {
  int first, count, owner;
} PullChunk;

// Without chunks it is an absolute reference. Without a reference atom, it follows its previous centre.
typedef struct {
  int first_chunk, chunk_count, reference_atom;
} DevicePullGroup;

// Angles are in radians.
typedef struct {
  double initial, rate;
  int potential, geometry, member_count;
  int groups[pull_most_members];
  int first_cylinder_chunk, cylinder_chunk_count;
  int named_atom;  // For messages.
  float k_a, k_b;
  float axes[3], origin[3], direction[3];
} DevicePullCoordinate;
