// What crosses the bus for the forces that the host computes.
#pragma once

// Three floats follow it for each atom that the host has asked for.
typedef struct {
  double step, potential;
  int trouble;
  int padding;
  DeviceBox box;
} HostQuery;

// The first of a list has the number of the others as its `atom`.
typedef struct {
  float x, y, z;
  int atom;
} HostPush;

enum {
  // The sums are the virial's elements, the energy, and its derivative by the potential.
  host_energy_sum = 9,
  host_slope_sum = 10,
  host_sum_count = 11,
};
