#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "base/vec3.h"
#include "model/module_settings.h"

namespace octomd {

struct PullGroup {
  std::vector<int> atoms;       ///< AtomIds. Empty for an absolute reference, which lies at the coordinate's origin.
  std::vector<double> weights;  ///< They multiply the masses. Empty stands for ones.
  int reference_atom = 0;       ///< The AtomId that the others are imaged next to. Negative for cosine weighting.
  std::string name;             ///< Of the index group, until find_atoms.

  double weight(int k) const { return weights.empty() ? 1 : weights[k]; }
  bool has_reference_atom() const { return atoms.size() > 1 && reference_atom >= 0; }
  bool has_cosine_weights() const { return atoms.size() > 1 && reference_atom < 0; }
};

/// A distance or an angle between centres of mass, and the potential on it. Angles and their rates are in degrees,
/// but their force constants are per radian.
struct PullCoordinate {
  enum class Potential : std::uint8_t { umbrella, constant_force, flat_bottom, flat_bottom_high, constraint, external };
  enum class Geometry : std::uint8_t {
    distance,
    direction,
    cylinder,
    direction_periodic,
    direction_relative,
    angle,
    dihedral,
    angle_axis,
    transformation
  };
  Potential potential = Potential::umbrella;
  Geometry geometry = Geometry::distance;
  std::vector<int> groups;  ///< Indices into PullParams::groups: two, four or six. A transformation has none.
  std::string expression;   ///< A transformation's, in the earlier coordinates.
  std::array<bool, 3> axes{true, true, true};
  Vec3 origin, direction;
  double initial = 0;  ///< The reference value at time 0, with `pull-coord-start` already applied.
  double rate = 0;
  double k_a = 0, k_b = 0;
  bool starts_here = false;  ///< `pull-coord-start`, until it is applied.

  bool is_angle() const { return geometry >= Geometry::angle && !is_transformation(); }
  bool is_transformation() const { return geometry == Geometry::transformation; }
  bool follows_time() const;
  bool is_constraint() const { return potential == Potential::constraint; }
  /// The kernels' unit of its value, in this one's.
  double unit() const { return is_angle() ? 180 / std::numbers::pi : 1; }
};

struct PullParams final : ModuleSettings {
  /// The names of its entries of State::modules: three numbers for each group, and the sums for averaged output.
  static constexpr const char* centres_name = "pull/centres";
  static constexpr const char* sums_name = "pull/sums";
  /// That of its readings, in Frame::samples and as a channel of the Registry. There a module that comes after this one
  /// finds a coordinate's value, and may add to its force.
  static constexpr const char* samples_name = "pull";
  static constexpr const char* energy_name = "COM Pull En.";

  std::vector<PullGroup> groups;
  std::vector<PullCoordinate> coordinates;
  double cylinder_radius = 1.5, constraint_tolerance = 1e-6;
  bool follows_previous_centre = false;  ///< `pull-pbc-ref-prev-step-com`
  int position_interval = 0;             ///< `pull-nstxout`
  int force_interval = 0;                ///< `pull-nstfout`
  bool print_centres = false, print_reference = false, print_components = false;
  bool averages_positions = false, averages_forces = false;

  bool has_averages() const { return averages_positions || averages_forces; }
  std::size_t reading_count() const;
  bool is_constrained(int group) const;
  /// Those along which any coordinate looks at the group.
  std::array<bool, 3> axes_of(int group) const;

  /// From the options of an .mdp file.
  static PullParams take(Settings& settings);

  std::unique_ptr<ModuleSettings> clone() const override { return std::make_unique<PullParams>(*this); }
  std::string_view name() const override { return "pull"; }
  void check(const System& system, const RunParams& params) const override;
  std::vector<std::string> unsupported(const System& system, const RunParams& params) const override;
  void find_atoms(const Topology& topology) override;
  void derive(const System& system, const RunParams& params, const State& state) override;
  void change(Settings& settings) override;
  void add_potential_to(Fingerprint& fingerprint) const override;
  void add_followed_atoms_to(Fingerprint& fingerprint) const override;
  bool changes_in_time() const override;
  std::vector<int> moved_atoms() const override;
  std::string summary() const override;
  std::string log_lines() const override;
  std::vector<ModuleTable> tables() const override;
  std::vector<ModuleTable::Column> row(std::string_view file, const Frame& frame) const override;
};

}  // namespace octomd
