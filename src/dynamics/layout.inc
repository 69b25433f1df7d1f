// The plain structs that the host and the kernels of the dynamics share.
#pragma once

// A matrix of the box's form, named by row and column.
typedef struct {
  float xx, yx, yy, zx, zy, zz;
} LowerTriangle;

// What the thermostat asks of the update, for one temperature group.
typedef struct {
  float before_kick, after_kick;  // Factors on the velocity.
  float decay, noise;             // Stochastic dynamics: v = decay v + noise N(0, 1) / sqrt(mass).
} VelocityFactors;

typedef struct {
  float time_step, inverse_time_step;
  float kick_time;
  float slow_weight;
  int is_coupled;        // The kick uses the VelocityFactors.
  int has_box_friction;  // The kick subtracts Parrinello-Rahman's matrix times the velocity.
  int is_trial;          // The step is only tried, for its virial.
  float virial_factor;
  int deviation_entry;
  float least_cosine;  // Of the angle by which a constraint may turn unreported.
  int step_offset;
} UpdateJob;

// A run of atoms of one group, in a list that is sorted by group. A work-group sums over it.
typedef struct {
  int group, begin, end;
} Chunk;

// A kinetic tensor is stored as xx, yy, zz, xy, xz, yz. The derivative of its trace by lambda follows it.
enum { kinetic_elements = 6, kinetic_slope = 6, kinetic_sums = 7 };

// The sums of a flow: a momentum, and the mass.
enum { flow_mass = 3, flow_sums = 4 };

typedef struct {
  int atom;
  float a, change;
} PerturbedMass;

// The sums of a group's motion, each weighted by mass: 1, v, x, x cross v, and x (x) x in the order of a kinetic
// tensor.
enum { sum_mass = 0, sum_momentum = 1, sum_centre = 4, sum_spin = 7, sum_spread = 10, motion_sums = 16 };
