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
  int reference_atom = 0;       ///< The AtomId that the others are imaged next to, if there are others.
  std::string name;             ///< Of the index group, until find_atoms.

  double weight(int k) const { return weights.empty() ? 1 : weights[k]; }
};

/// A distance or an angle between centres of mass, and the potential on it. Angles and their rates are in degrees,
/// but their force constants are per radian.
struct PullCoordinate {
  enum class Potential : std::uint8_t { umbrella, constant_force, flat_bottom, flat_bottom_high };
  enum class Geometry : std::uint8_t {
    distance,
    direction,
    cylinder,
    direction_periodic,
    direction_relative,
    angle,
    dihedral,
    angle_axis
  };
  Potential potential = Potential::umbrella;
  Geometry geometry = Geometry::distance;
  std::vector<int> groups;  ///< Indices into PullParams::groups: two, four or six.
  std::array<bool, 3> axes{true, true, true};
  Vec3 origin, direction;
  double initial = 0;  ///< The reference value at time 0, with `pull-coord-start` already applied.
  double rate = 0;
  double k_a = 0, k_b = 0;
  bool starts_here = false;  ///< `pull-coord-start`, until it is applied.

  bool is_angle() const { return geometry >= Geometry::angle; }
  /// The kernels' unit of its value, in this one's.
  double unit() const { return is_angle() ? 180 / std::numbers::pi : 1; }
};

struct PullParams final : ModuleSettings {
  /// The names of its entry of State::modules, with three numbers for each group, and of its Frame::samples.
  static constexpr const char* centres_name = "pull/centres";
  static constexpr const char* samples_name = "pull";

  std::vector<PullGroup> groups;
  std::vector<PullCoordinate> coordinates;
  double cylinder_radius = 1.5;
  bool follows_previous_centre = false;  ///< `pull-pbc-ref-prev-step-com`
  int position_interval = 0;             ///< `pull-nstxout`
  int force_interval = 0;                ///< `pull-nstfout`
  bool print_centres = false, print_reference = false, print_components = false;

  /// From the options of an .mdp file.
  static PullParams take(Settings& settings);

  std::unique_ptr<ModuleSettings> clone() const override { return std::make_unique<PullParams>(*this); }
  std::string_view name() const override { return "pull"; }
  void check(const System& system) const override;
  void find_atoms(const Topology& topology) override;
  void derive(const System& system, const RunParams& params, const State& state) override;
  void change(Settings& settings) override;
  void add_potential_to(Fingerprint& fingerprint) const override;
  void add_followed_atoms_to(Fingerprint& fingerprint) const override;
  bool changes_in_time() const override;
  std::string summary() const override;
  std::string log_lines() const override;
  std::vector<ModuleTable> tables() const override;
  std::vector<ModuleTable::Column> row(std::string_view file, const Frame& frame) const override;
};

}  // namespace octomd
