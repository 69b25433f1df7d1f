// What crosses the bus for the forces that the host computes.
#pragma once

// Three floats follow it for each atom that the host has asked for.
typedef struct {
  double step;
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
  // The sums are the virial's elements, and then the energy.
  host_energy_sum = 9,
  host_sum_count = 10,
};
