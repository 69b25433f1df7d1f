// What the host and the kernel of tabulated interactions share.
#pragma once

typedef struct {
  int atoms[4];  // -1 past the last.
  int first_point, last_interval, energy_entry;
  float points_per_unit;  // Per nm or radian.
  float k, k_change;      // In state A, and from there to B.
} TabulatedItem;
