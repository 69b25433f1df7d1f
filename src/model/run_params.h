#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/box.h"
#include "model/free_energy.h"
#include "model/module_settings.h"

// The physics that the user asks for. A comment in backquotes names the .mdp option. An interval of 0 means never.
namespace octomd {

/// Whether something that happens every `interval` steps happens at `step`.
inline bool is_due(std::int64_t step, std::int64_t interval) { return interval > 0 && step % interval == 0; }

enum class CoulombKind : std::uint8_t { cutoff, reaction_field, ewald };
enum class LjModifier : std::uint8_t { none, potential_shift, force_switch, potential_switch };
enum class LjGridRule : std::uint8_t { geometric, lorentz_berthelot };
enum class DispersionCorrection : std::uint8_t {
  none,
  energy,
  energy_and_pressure,
  all_energy,
  all_energy_and_pressure
};

/// Stands for no cut-off, in nm. So far out, single precision cannot tell atoms apart that are 1 pm from each other.
inline constexpr double no_cutoff = 1e4;

struct NonbondedParams {
  CoulombKind coulomb = CoulombKind::ewald;
  double coulomb_cutoff = 1;
  bool coulomb_shifted = true;  ///< `coulomb-modifier` is potential-shift.
  double epsilon_r = 1;         ///< 0 means infinity.
  double epsilon_rf = 0;        ///< 0 means infinity.
  double lj_cutoff = 1;
  double lj_switch = 0;
  LjModifier lj_modifier = LjModifier::potential_shift;
  std::optional<LjGridRule> lj_pme;  ///< Set if `vdwtype` is PME.
  DispersionCorrection dispersion_correction = DispersionCorrection::none;

  bool has_mesh() const { return coulomb == CoulombKind::ewald || lj_pme; }
};

struct PmeParams {
  std::array<int, 3> grid{};
  int order = 4;
  double tolerance = 1e-5;       ///< `ewald-rtol`
  double lj_tolerance = 1e-3;    ///< `ewald-rtol-lj`
  bool slab_correction = false;  ///< `ewald-geometry` is 3dc.
  double epsilon_surface = 0;    ///< 0 means infinity.
};

struct PairListParams {
  int interval = 10;                ///< `nstlist`
  double radius = 1;                ///< `rlist`; binding if energy_tolerance is not positive.
  double energy_tolerance = 0.005;  ///< `verlet-buffer-tolerance`, kJ/mol/ps per atom.
  double pressure_tolerance = 0.5;  ///< `verlet-buffer-pressure-tolerance`, bar; not positive means none.
};

/// What the rest of the engine needs to know of an integrator.
struct MethodTraits {
  bool minimises = false;
  bool is_stochastic = false;   ///< Its friction and noise are the thermostat.
  bool has_half_kicks = false;  ///< It kicks before and after the drift, and reports velocities at the forces' time.
};

struct LeapFrog {
  static constexpr MethodTraits traits{};
};
struct VelocityVerlet {
  static constexpr MethodTraits traits{.has_half_kicks = true};
};
struct StochasticDynamics {
  static constexpr MethodTraits traits{.is_stochastic = true};
};
struct Minimisation {
  static constexpr MethodTraits traits{.minimises = true};

  enum class Method : std::uint8_t { steepest_descent, conjugate_gradient, low_memory_bfgs };
  Method method = Method::steepest_descent;
  double force_tolerance = 10;  ///< `emtol`
  double initial_step = 0.01;   ///< `emstep`
  int restart_interval = 1000;  ///< `nstcgsteep`
  int correction_count = 10;    ///< `nbfgscorr`
};
using Method = std::variant<LeapFrog, VelocityVerlet, StochasticDynamics, Minimisation>;

struct Annealing {
  bool periodic = false;
  std::vector<double> times, temperatures;  ///< Empty if the group is not annealed.
};

/// One for each of the system's temperature groups, even without a thermostat.
struct TemperatureGroup {
  double degrees_of_freedom = 0;
  double temperature = 0;  ///< `ref-t`
  double tau = 0;          ///< `tau-t`; negative means uncoupled.
  Annealing annealing;
};

enum class ThermostatKind : std::uint8_t { none, berendsen, v_rescale, nose_hoover };

struct ThermostatParams {
  ThermostatKind kind = ThermostatKind::none;
  int interval = 0;      ///< `nsttcouple`
  int chain_length = 1;  ///< `nh-chain-length`
  bool print_chain_variables = false;
  std::vector<TemperatureGroup> groups;
  /// `tcoupl` is nose-hoover-middle: leap-frog has chains, which act in the middle of each drift.
  bool acts_in_drift = false;
};

enum class BarostatKind : std::uint8_t { none, berendsen, c_rescale, parrinello_rahman, monte_carlo };
enum class BarostatGeometry : std::uint8_t { isotropic, semi_isotropic, anisotropic, surface_tension };

struct BarostatParams {
  BarostatKind kind = BarostatKind::none;
  BarostatGeometry geometry = BarostatGeometry::isotropic;
  int interval = 0;  ///< `nstpcouple`
  double tau = 1;
  Matrix3 pressure{};         ///< `ref-p`, bar.
  Matrix3 compressibility{};  ///< Per bar.
  /// The temperature of C-rescale's noise, if it is constant; otherwise the first group's current `ref-t`.
  /// 0 says that the run has none.
  std::optional<double> ensemble_temperature;

  // These three are for Monte Carlo.
  double surface_tension = 0;      ///< `mc-surface-tension`, bar nm.
  bool keeps_volume = false;       ///< `mc-constant-volume`: z makes up for x and y.
  double energy_times_volume = 0;  ///< `mc-energy-times-volume`: of a long-range correction that only the moves see.

  bool tries_move_at(std::int64_t step) const {
    return kind == BarostatKind::monte_carlo && is_due(step + 1, interval);
  }
};

/// `deform`: the elements of the box that have a rate change steadily.
struct Deformation {
  Matrix3 rates{};  ///< nm/ps
  Box first_box{};  ///< At RunParams::first_step.
};

struct ConstraintParams {
  bool shake = false;  ///< `constraint-algorithm`
  double shake_tolerance = 1e-4;
  int lincs_order = 4;
  int lincs_iterations = 1;
  double lincs_warn_angle = 30;  ///< Degrees.
  bool constrain_start = true;   ///< Not `continuation`.
};

enum class ComRemoval : std::uint8_t { none, linear, angular, linear_acceleration_correction };
enum class ReferenceScaling : std::uint8_t { none, all, centre_of_mass };

struct RestraintParams {
  ReferenceScaling scaling = ReferenceScaling::none;  ///< `refcoord-scaling`
  /// For centre_of_mass, in box fractions: one for each centre-of-mass removal group, or one for all.
  std::vector<Vec3> centres_a, centres_b;
  bool distance_restraints = false;  ///< `disre` is simple.
  bool distance_weights_equal = false;
  double distance_force_constant = 1000;
};

/// E(t) = amplitude exp(-(t - t0)^2 / 2 sigma^2) cos(omega (t - t0)) in V/nm; without sigma, amplitude cos(omega t).
struct ElectricField {
  double amplitude = 0, omega = 0, t0 = 0, sigma = 0;
};

struct Walls {
  enum class Kind : std::uint8_t { lj_9_3, lj_10_4, lj_12_6 };
  int count = 0;  ///< `nwall`
  Kind kind = Kind::lj_9_3;
  std::array<int, 2> lj_type{};
  std::array<double, 2> density{};
  double linear_below = -1;  ///< `wall-r-linpot`
  double ewald_z_factor = 3;
};

/// The forces that multiple time stepping computes only every `factor` steps.
struct MultipleTimeStepping {
  int factor = 1;
  bool mesh = false, nonbonded = false, pairs = false, dihedrals = false, angles = false;
  std::vector<std::string> modules;  ///< By name.
};

struct OutputIntervals {
  int positions = 0, velocities = 0, forces = 0;  ///< `nstxout`, `nstvout`, `nstfout`
  int compressed = 0;                             ///< `nstxout-compressed`
  double compressed_precision = 1000;
  int log = 0;
  int energy = 0;                ///< `nstenergy`
  int energy_calculation = 100;  ///< `nstcalcenergy`
};

struct RunParams {
  Method method;
  double time_step = 0.002;
  double start_time = 0;        ///< `tinit`: the time at step 0.
  std::int64_t first_step = 0;  ///< `init-step`
  std::int64_t step_count = 0;  ///< `nsteps`; negative means no end.
  std::int64_t seed = 0;        ///< `ld-seed`
  int simulation_part = 1;
  bool periodic_z = true;  ///< False for `pbc` = xy or no.
  /// Set for `pbc` = no. The box is then only the region that the pair search divides into cells, and this its corner.
  std::optional<Vec3> open_corner;
  bool periodic_molecules = false;
  NonbondedParams nonbonded;
  PmeParams pme;
  PairListParams pair_list;
  ThermostatParams thermostat;
  BarostatParams barostat;
  ConstraintParams constraints;
  ComRemoval com_removal = ComRemoval::none;
  int com_removal_interval = 100;  ///< `nstcomm`
  RestraintParams restraints;
  std::vector<std::array<bool, 3>> frozen_axes;  ///< For each freeze group.
  std::vector<Vec3> accelerations;               ///< For each acceleration group.
  double cosine_acceleration = 0;                ///< `cos-acceleration`
  std::optional<Deformation> deformation;
  std::array<ElectricField, 3> electric_field;
  Walls walls;
  MultipleTimeStepping multiple_time_stepping;
  ModuleList modules;
  std::optional<FreeEnergyParams> free_energy;
  OutputIntervals output;
  std::vector<double> formula_globals;  ///< The parameters that all terms of System::formulas share.

  MethodTraits traits() const {
    return std::visit([](const auto& kind) { return kind.traits; }, method);
  }
  bool changes_box() const { return barostat.kind != BarostatKind::none || deformation; }
  double time_at(std::int64_t step) const { return start_time + static_cast<double>(step) * time_step; }
};

}  // namespace octomd
