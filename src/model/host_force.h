#pragma once

#include <cstdint>
#include <span>

#include "base/box.h"
#include "model/system.h"

namespace octomd {

/// A force that the host computes, such as PLUMED's or a user's. One simulation asks it about each step once, in
/// order, on the thread that runs the simulation.
class HostForce {
 public:
  struct Result {
    double energy = 0;
    Matrix3 virial{};         ///< -1/2 sum of r (x) F.
    double by_potential = 0;  ///< The derivative of its energy by what note_potential gave it.
    bool ends_run = false;
    const void* device_forces = nullptr;  ///< See is_on_device.
  };

  virtual ~HostForce() = default;

  /// Whether its energy is a part of the potential.
  virtual bool has_energy() const = 0;

  /// If so, note_potential comes before each compute(), with the potential energy of all other terms.
  virtual bool needs_potential() const { return false; }
  virtual void note_potential(double /*energy*/) {}

  /// If so, its atoms never change, and compute() gets their positions in the device's memory and no `forces`. It
  /// returns an array there, which is read in the order of the device's stream.
  virtual bool is_on_device() const { return false; }

  /// The most that atoms_at gives.
  virtual int most_atoms() const = 0;

  /// The atoms of the step that is computed next. The list must stay valid until then.
  virtual std::span<const AtomId> atoms_at(std::int64_t step) = 0;

  /// Both spans follow that list, and `forces` comes as zeros. Each atom is in any of its periodic images.
  virtual Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions,
                         std::span<Vec3f> forces) = 0;
};

}  // namespace octomd
