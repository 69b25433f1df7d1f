#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/vec3.h"

namespace octomd {

struct PullGroup {
  std::vector<int> atoms;       ///< AtomIds. Empty for an absolute reference, which lies at the coordinate's origin.
  std::vector<double> weights;  ///< They multiply the masses. Empty stands for ones.
  int reference_atom = 0;       ///< The AtomId that the others are imaged next to, if there are others.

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

  bool is_angle() const { return geometry >= Geometry::angle; }
};

/// A coordinate at one step, in PullCoordinate's units.
struct PullSample {
  double value = 0, reference = 0;
  double force = 0;
  std::array<Vec3, 3> separations;  ///< From the first of each two groups to the second.
  std::array<Vec3, 6> centres;
};

struct PullParams {
  std::vector<PullGroup> groups;
  std::vector<PullCoordinate> coordinates;  ///< Empty if nothing is pulled.
  double cylinder_radius = 1.5;
  bool follows_previous_centre = false;  ///< `pull-pbc-ref-prev-step-com`
  int position_interval = 0;             ///< `pull-nstxout`
  int force_interval = 0;                ///< `pull-nstfout`
  bool print_centres = false, print_reference = false, print_components = false;
};

}  // namespace octomd
