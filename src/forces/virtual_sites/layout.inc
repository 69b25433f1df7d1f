// The tables of the virtual-site kernels.
#pragma once

// The constructions of physics/virtual_sites.inc, and the weighted mean of any number of atoms.
enum {
  site_in_plane,
  site_out_of_plane,
  site_fixed_distance,
  site_fixed_angle,
  site_normal,
  site_mean,
};

// Sites that are built on each other form a ring, in the order of building, and belong to one work-item.
// The table starts with the first site of each ring.
typedef struct {
  int atom, construction, next, previous;
  int i, j, k, l;  // Those that it lacks equal i.
  float a, b, c;
  int first_member;  // Of a mean. Its members end at one with a negative atom, and i has the remaining weight.
} Site;

typedef struct {
  int atom;
  float weight;
} SiteMember;
