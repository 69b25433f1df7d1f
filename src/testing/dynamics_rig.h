#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "dynamics/integrator.h"
#include "testing/random.h"

namespace octomd::testing {

/// A distance that a test's system holds fixed.
struct FixedDistance {
  AtomId first, second;
  double length;
};

/// An integrator without an engine: the test supplies the forces. Molecules lie anywhere in a skewed box, with each
/// atom put into it on its own, and slots are in reverse order.
class DynamicsRig {
 public:
  DynamicsRig();

  void add_lone_atoms(int count);
  void add_waters(int count);
  /// A carbon with this many hydrogens.
  void add_stars(int count, int partners);
  void add_triangles(int count);
  /// A zigzag.
  void add_chain(int atoms);

  /// Call it after any change to the system or the parameters. Without temperature groups, it makes one.
  void start(Device& device);
  /// Starts anew from the present state, as from a checkpoint.
  void restart(Device& device);

  /// Takes steps in one batch, and returns the frames, with energies only, of those that are a multiple of
  /// `energy_interval`. The forces, if any, act in the first.
  std::vector<Frame> run(int steps, int energy_interval = 1, const std::vector<Vec3f>& forces = {});

  Domain& domain() { return *domain_; }
  std::vector<Vec3f> random_vectors(double half_edge);
  double mass(AtomId atom) const { return masses_[atom]; }
  double kinetic_energy(const std::vector<Vec3f>& velocities) const;

  System system;
  RunParams params;
  State state;
  std::vector<FixedDistance> distances;

 private:
  void add_molecules(int count, const std::vector<double>& masses, const std::vector<Vec3>& shape,
                     const std::vector<std::pair<int, int>>& constraints, bool is_water = false);
  void write_by_slot(const Buffer<Float4>& buffer, const std::vector<Vec3f>& values);

  Random random_{11};
  Buffer<Float4> no_slow_forces_;
  std::vector<double> masses_;
  std::unique_ptr<Domain> domain_;
  std::unique_ptr<Integrator> integrator_;
};

/// The named entry of a frame's energies. It throws if there is none.
double entry(const Frame& frame, std::string_view name);

}  // namespace octomd::testing
