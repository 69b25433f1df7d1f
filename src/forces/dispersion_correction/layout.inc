// What the host hands to the dispersion correction's kernel.
#pragma once

// The energy is constant_energy + energy_volume / V, and each diagonal element of the virial is virial_volume / V.
typedef struct {
  double constant_energy, energy_volume, virial_volume;
} Correction;
