// What the host and the minimiser's kernels share.
#pragma once

// Sums and maxima over the free axes of the atoms, in double precision because a clash overflows a float's square.
typedef struct {
  double force2;         // force . force
  double along_heading;  // force . heading
  double along_base;     // force . the base's force
  double max_force2;     // Infinite if any force is not finite.
  double max_heading2;
  int max_force_atom, padding;
} Survey;

INLINE Survey merge_surveys(Survey a, Survey b) {
  Survey sum = b.max_force2 > a.max_force2 ? b : a;
  sum.force2 = a.force2 + b.force2;
  sum.along_heading = a.along_heading + b.along_heading;
  sum.along_base = a.along_base + b.along_base;
  sum.max_heading2 = fmax(a.max_heading2, b.max_heading2);
  return sum;
}
