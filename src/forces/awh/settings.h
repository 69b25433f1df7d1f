#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "forces/awh/grid.h"
#include "model/module_settings.h"

namespace octomd {

/// In the units of the .mdp file: angles are in degrees, but their force constants and diffusion are in radians.
struct AwhDimension {
  bool is_lambda = false;
  int coordinate = 0;  ///< Counted from 0.
  double start = 0, end = 0, period = 0, force_constant = 0, diffusion = 0, initial = 0, cover_diameter = 0;
};

struct AwhBias {
  enum class Target : std::uint8_t { constant, cutoff, boltzmann, local_boltzmann };
  std::vector<AwhDimension> dimensions;
  Target target = Target::constant;
  double target_scaling = 0, target_cutoff = 0;
  bool has_initial_stage = true, equilibrates_histogram = false, follows_metric = false, has_user_data = false;
  double growth_factor = 3, histogram_tolerance = 0.2, metric_limit = 10, initial_error = 10;
  int share_group = 0;

  std::vector<double> user_profile, user_target;  ///< At each point, once the file has been read.
  std::vector<int> walkers;  ///< The simulations of the ensemble that share it; empty if there is no other.
};

/// The accelerated weight histogram method.
struct AwhParams final : ModuleSettings {
  std::vector<AwhBias> biases;
  int output_interval = 0, sample_interval = 10, samples_per_update = 10;
  std::int64_t seed = 0;
  bool is_convolved = true, shares_biases = false;
  bool has_meetings = false;  ///< Some simulations of its ensemble share a bias.

  /// Its forces act through the coordinates' module, and count as that module's.
  static const char* const force_name;

  /// The name of a bias's entry of State::modules.
  static std::string state_name(int bias);

  int update_interval() const { return sample_interval * samples_per_update; }
  bool has_lambda() const;

  /// These need settings that have passed the check.
  awh::AwhShape shape(const RunParams& params, int bias) const;
  double initial_histogram_size(const RunParams& params, int bias) const;
  /// The kernels' unit of a dimension, in the user's.
  static double unit(const RunParams& params, const AwhDimension& dimension);

  /// For the term: the channel of the Registry that has the coordinates, its size, and the name of the energy.
  struct Coordinates {
    std::string channel, energy_name;
    std::size_t size = 0;
  };
  static Coordinates coordinates(const RunParams& params);

  std::unique_ptr<ModuleSettings> clone() const override { return std::make_unique<AwhParams>(*this); }
  std::string_view name() const override { return "awh"; }
  void check(const System& system, const RunParams& params) const override;
  std::vector<std::string> unsupported(const System& system, const RunParams& params) const override;
  void add_potential_to(Fingerprint& fingerprint) const override;
  bool learns() const override { return true; }
  int meeting_interval() const override { return has_meetings ? update_interval() : 0; }
  std::string summary() const override;
  std::string log_lines() const override;
  std::string log_entry(const RunParams& params, const Frame& frame, std::int64_t since) const override;
  int block_interval() const override { return output_interval; }
  ModuleBlock block(const RunParams& params, const Frame& frame) const override;
};

}  // namespace octomd
