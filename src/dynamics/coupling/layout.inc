// The plain structs that the host shares with the thermostat's and the barostat's kernels.
#pragma once

// A temperature group's heat bath. With annealing, its temperature follows a range of AnnealingPoints.
typedef struct {
  double degrees_of_freedom, temperature, tau;
  int points_begin, points_end, is_periodic, padding;
} Bath;

typedef struct {
  double time, temperature;
} AnnealingPoint;

typedef struct {
  double period;  // The time between two couplings.
  double boltzmann;
} CouplingClock;

// A temperature group's variables, and its entries in the ledger. Nose-Hoover's positions, then velocities, follow.
enum { thermostat_energy = 0, thermostat_scale = 1, thermostat_chain = 2 };

typedef struct {
  double at[3][3];
} Tensor;

typedef struct {
  Tensor pressure, compressibility;
  double tau;
  double temperature;  // Negative for that of the first bath.
  double bar;          // Per kJ/mol/nm^3.
} BarostatSettings;

typedef struct {
  Tensor box_velocity, box_shape, previous_pressure;
  double integral;
} BarostatState;

// The change that a barostat has decided on. Positions and velocities, as rows, gain themselves times their strain.
typedef struct {
  DeviceBox box;
  LowerTriangle strain, velocity_strain;
} Rescaling;

// A Monte Carlo move multiplies each side by exp(its exponent times a random number), for one of up to three sets.
typedef struct {
  double exponents[3][3], pressures[3];  // kJ/mol/nm^3
  double tension, energy_times_volume, thermal_energy;
  int set_count, molecule_count;
} VolumeMoves;

// The move that is being tried.
typedef struct {
  DeviceBox old_box;
  double old_energy, size;
  float strain[3];
  int set, is_accepted;
} VolumeTrial;

// The barostat's entries in the ledger: its part of the conserved energy, and the box velocity row by row.
enum { barostat_energy = 0, barostat_box_velocity = 1, barostat_entries = 10 };
