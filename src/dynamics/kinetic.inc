// How kernels read the kinetic tensors. Each chunk keeps two, and a tensor's step number says which it is.
#pragma once

#include "dynamics/group_sums.inc"

enum { kinetic_row_size = 2 * kinetic_sums };

INLINE int kinetic_column(int64 step_number) { return (int)(step_number & 1) * kinetic_sums; }

// An element of the tensor of the velocities that `step_number` starts with, summed over a range of chunks.
INLINE double kinetic_element(GLOBAL const double* rows, int begin, int end, int64 step_number, int element) {
  return sum_over_chunks(rows, kinetic_row_size, begin, end, kinetic_column(step_number) + element);
}

// The same at the time of the step's forces. For leap-frog that is the mean of the half steps on either side.
INLINE double on_step_kinetic_element(GLOBAL const double* rows, int begin, int end, int64 step_number, int element,
                                      int is_leap_frog) {
  return 0.5 * (kinetic_element(rows, begin, end, step_number, element) +
                kinetic_element(rows, begin, end, step_number + is_leap_frog, element));
}
