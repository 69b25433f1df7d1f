// The plain structs that the host and the constraint kernels share. An atom is given by its place.
#pragma once

// A cluster is what one work-item moves: a centre with up to three partners.
enum { cluster_partners = 3, cluster_members = 4 };

// Clusters are sorted by kind, slowest first. The atoms of networks come last, one to a cluster.
typedef struct {
  int stars_end, waters_end, lone_end, count;
} ClusterRanges;

typedef struct {
  int order, iterations;
} LincsEffort;

// A constraint of a network.
typedef struct {
  int first_atom, second_atom;
  float target, reduced_mass;
  float length_a, length_change;  // In state A, and from there to B.
  // The links that it shares an atom with; first those that it forms a triangle with.
  int couplings_begin, triangles_end, couplings_end;
  // For SHAKE: links of one colour share no atom.
  int colour;
} Link;

// As many as a work-item keeps in registers. A bond between two carbons has six.
enum { most_held_couplings = 8 };

typedef struct {
  int link;
  // Times the cosine between the two links, it is the element of LINCS's matrix.
  float factor;
} Coupling;

// An atom of a network. Each of its ends is twice the index of a link, plus 1 if it is that link's second atom.
typedef struct {
  int atom;
  float weight;
  int ends_begin, ends_end;
} Node;

// The share of one work-group.
typedef struct {
  int links_begin, links_end, nodes_begin, nodes_end;
} NetworkBlock;

// What a solver does besides correcting its vectors. Only the solver of networks updates atoms.
typedef struct {
  int project;          // The vectors are rates to be projected, not moves.
  float velocity_rate;  // Velocities get this times the corrections.
  int move_atoms;       // Positions get the corrected moves.
  float virial_factor;  // The ledger's virial gets this times the sum of r (x) impulse.
  int deviation_entry;  // In the ledger, or -1.
  float slope_factor;   // The ledger's `slope_entry` gets this times the sum of multiplier times change of length.
  int slope_entry;
  int step_offset;
  float least_cosine;  // With `move_atoms`, as in UpdateJob.
} ConstraintJob;
