// One bias of the accelerated weight histogram, as the host and the kernels share it. Free energies are in kT, and
// angles in radians.
#pragma once

enum {
  awh_most_axes = 4,
  // Points are a standard deviation of the umbrella apart, and one further than five of them has no weight.
  awh_window = 11,
  // The friction is summed in blocks of so many lengths, each twice the one before.
  awh_block_levels = 7,
};

enum { awh_target_constant, awh_target_cutoff, awh_target_boltzmann, awh_target_local_boltzmann };

// A bias's state starts with these,
enum {
  awh_is_initial,  // In the initial stage the histogram grows only when the grid has been covered.
  awh_awaits_even_histogram,
  awh_histogram_size,
  awh_umbrella_point,
  awh_log_sample_weight,
  awh_log_sample_weight_at_covering,
  awh_updates,
  awh_energy_offset,  // It keeps the energy continuous when the bias changes.
  awh_coverings,
  awh_covering_step,
  awh_header_size,
};

// goes on with a column of each of these, where `pending` is what the next update takes in,
enum {
  awh_target,
  awh_free_energy,
  awh_bias,
  awh_pending_weight,
  awh_covering_weight,
  awh_total_weight,
  awh_reference_weight,
  awh_missed_updates,  // Only in a checkpoint of GROMACS, which puts off those of distant points.
  awh_log_pmf_sum,
  awh_pending_visits,
  awh_total_visits,
  awh_own_weight,       // This walker's part of the total.
  awh_shared_friction,  // The first of the columns of the walkers' mean tensor.
};

// and ends with these for each point and level. After them come each axis's weighted force in the open block, its sum
// over the closed blocks times their weights, and the lower triangle of the blocks' covariance.
enum {
  awh_open_weight,
  awh_open_square_weight,
  awh_closed_weight_square,
  awh_closed_square_weight,
  awh_block_length,
  awh_open_block,
  awh_block_forces,
};

// What a step leaves for its later kernels. Then come each lambda state's energy and slope, and the window's weights.
enum { awh_values = 0, awh_log_total = awh_most_axes, awh_step_number, awh_state_energies };

// The bits of what a step does besides the force.
enum { awh_samples = 1, awh_has_sums = 2 };

typedef struct {
  double origin, spacing;
  double period;     // 0 if there is none.
  double stiffness;  // The force constant over kT; 0 for lambda.
  int count, period_count, window, cover_radius;
  int reading;  // The place of the coordinate's value in the channel, or -1 for lambda.
  int stride;
} AwhAxis;

typedef struct {
  AwhAxis axes[awh_most_axes];
  double thermal_energy, sample_time;
  double update_weight;  // The samples of all walkers in one update.
  double target_cutoff, target_scaling, growth_factor, tolerance;
  double metric_limit;  // 0 unless the target follows the friction.
  int64 seed, covering_interval;
  int axis_count, point_count, window_size, lambda_count;
  int lambda_axis;  // Or -1.
  int target, is_convolved, walkers, number;
  int force_after_value;  // In the channel.
  int energy_entry, trouble;
} AwhShape;
