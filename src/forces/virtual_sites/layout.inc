// The tables of the virtual-site kernels.
#pragma once

// The constructions of physics/virtual_sites.inc, and the weighted mean of any number of atoms.
enum {
  site_in_plane,
  site_out_of_plane,
  site_fixed_distance,
  site_fixed_angle,
  site_normal,
  site_in_frame,
  site_mean,
};

// Sites that are built on each other form a ring, in the order of building, and belong to one work-item.
// The table starts with the first site of each ring. On the device, its atoms are places.
typedef struct {
  int atom, construction, next, previous;
  int i, j, k, l;  // Those that it lacks equal i.
  float a, b, c;
  // A mean's members end at one with a negative atom, and i has the remaining weight. A frame has nine: the weights of
  // j in its origin and its x and y axes, then those of k, and those of l.
  int first_member;
} Site;

typedef struct {
  int atom;
  float weight;
} SiteMember;
