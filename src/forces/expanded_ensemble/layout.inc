// An expanded ensemble, as the host and the kernel share it. Weights and free energies are in kT.
#pragma once

// In the order of the .tpr's.
enum {
  weights_fixed,
  weights_metropolis,
  weights_barker,
  weights_least_variance,
  weights_wang_landau,
  weights_weighted_wang_landau
};
enum { move_never, move_metropolis, move_barker, move_gibbs, move_metropolized_gibbs };
enum {
  settle_never,
  settle_at_once,
  settle_by_increment,
  settle_by_visits,
  settle_by_steps,
  settle_by_samples,
  settle_by_flatness
};

// The state starts with these,
enum { expanded_is_settled, expanded_increment, expanded_settling_step, expanded_header_size };

// and goes on with a row for each of these, which has a value for each lambda state.
enum {
  expanded_samples,
  expanded_visits,  // They include those of the input, and decide when the weights settle.
  expanded_histogram,
  expanded_weights,
  expanded_free_energies,
  expanded_variance_weights,
  expanded_errors,
  expanded_row_count,
};

// Then come square tables, with a row for each lambda state. The first four sum the acceptance of a move to a
// neighbour, with a column for each trial offset of the free energy.
enum {
  expanded_up,
  expanded_down,
  expanded_up_squares,
  expanded_down_squares,
  expanded_expected_moves,
  expanded_actual_moves,
  expanded_table_count,
};

typedef struct {
  double histogram_ratio, increment_scale, first_increment;
  double settling_value;  // What the rule of settling compares with.
  int64 seed;
  int count, weighting, move, settling;
  int repeats, gibbs_range, forced_samples, least_samples, offset_range, follows_one_over_t;
} ExpandedRules;

INLINE int expanded_row(int count, int row) { return expanded_header_size + row * count; }
INLINE int expanded_table(int count, int table) { return expanded_row(count, expanded_row_count + table * count); }
INLINE int is_wang_landau(int weighting) { return weighting >= weights_wang_landau; }
