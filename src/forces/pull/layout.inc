// The tables of pulling, which the host and the kernels share.
#pragma once

// The groups of a coordinate, in pairs.
enum { pull_most_members = 6 };

// In the order of PullCoordinate's.
enum { pull_umbrella, pull_constant_force, pull_flat_bottom, pull_flat_bottom_high, pull_constraint, pull_external };
enum {
  pull_distance,
  pull_direction,
  pull_cylinder,
  pull_direction_periodic,
  pull_direction_relative,
  pull_angle,
  pull_dihedral,
  pull_angle_axis,
  pull_transformation,
};

// A coordinate's readings, which a step's kernels fill in and the ledger gets.
enum {
  pull_value_entry = 0,
  pull_reference_entry = 1,
  pull_force_entry = 2,
  pull_separation_entries = 3,
  pull_centre_entries = 12,
  pull_entry_count = 30,
};

// The sums for averaged output start with their numbers of steps, and go on like the readings.
enum { pull_position_steps, pull_force_steps, pull_first_sum };

// Its reasons to stop a run, counted from the first code that the registry has given it.
enum { pull_too_far, pull_reference_out_of_range, pull_cylinder_empty, pull_constraint_failed, pull_not_finite };

// `share` is the atom's part of its group's weighted mass.
typedef struct {
  int atom;
  float share;
  int place;  // It counts only in a run with pull constraints.
} PullAtom;

// A run of PullAtoms. `owner` is a group, or a coordinate times pull_most_members plus a member.
typedef struct {
  int first, count, owner;
} PullChunk;

// Without chunks it is an absolute reference. Without a reference atom, it follows its previous centre.
typedef struct {
  int first_chunk, chunk_count, reference_atom;
  int cosine_axis;     // -1 without cosine weighting.
  float inverse_mass;  // How far an impulse moves its centre.
} DevicePullGroup;

// Angles are in radians.
typedef struct {
  double initial, rate;
  int potential, geometry, member_count;
  int groups[pull_most_members];
  int first_cylinder_chunk, cylinder_chunk_count;
  int first_node, node_count;
  int named_atom;  // For messages.
  float k_a, k_b;
  float axes[3], origin[3], direction[3];
} DevicePullCoordinate;

// Where a step's sums and troubles go.
typedef struct {
  int step_offset, has_sums;
  int energy_entry, slope_entry, first_trouble;
} PullStep;

// `lead` is the time from the step to the moment at which the constraints must hold.
typedef struct {
  float lead, tolerance;
  float force_per_impulse;  // 0 outside a step.
} PullConstraintJob;
