// The energies of all lambda states, for a module that moves between them. `lambdas` has a row for each state. The
// ledger must hold all forces' sums.
#pragma once

#include "domain/domain.inc"
#include "forces/free_energy/states_layout.inc"

// Less that of the present state. Atoms that overlap there give a large number, never one that is not finite.
INLINE double energy_of_state(StateEntries entries, GLOBAL const double* lambdas, GLOBAL const double* ledger,
                              int present, int state) {
  double energy = read_sum(ledger, entries.first_foreign + 2 * state);
  for (int kind = 0; kind < lambda_ramp_count; ++kind) {
    const double change = lambdas[state * lambda_ramp_count + kind] - lambdas[present * lambda_ramp_count + kind];
    if (change != 0.0) energy += change * read_sum(ledger, entries.linear_entries[kind]);
  }
  return isfinite(energy) ? fmin(energy, 1e9) : 1e9;
}

// dH/dlambda, summed over the kinds of lambda.
INLINE double slope_of_state(StateEntries entries, GLOBAL const double* ledger, int state) {
  double slope = read_sum(ledger, entries.first_foreign + 2 * state + 1);
  for (int kind = 0; kind < lambda_ramp_count; ++kind) slope += read_sum(ledger, entries.linear_entries[kind]);
  return slope;
}
