// What the host and the Fourier kernels agree on.
#pragma once

enum {
  // Cubic pieces in the table of a Green's function, the last of which is zero.
  green_pieces = 72,
};

// Where a Green's function and its sums go. Lengths are in nm.
typedef struct {
  float pieces_per_wave_number;
  float zero_mode;        // The function at k = 0.
  float potential_scale;  // From a mode of the charges to one of the potential, but for the function and the volume.
  float energy_scale;     // From their product to an energy.
} GreenScales;

// The distance between the parts that a batch's first pass makes. With the padding, the later passes' consecutive
// work-items meet consecutive banks of local memory.
#define FFT_PART_PITCH(length, first_radix, lines) \
  ((length) / (first_radix) * (lines) + ((lines) * (1 + 15 * ((length) / (first_radix))) & 15))
