#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/box.h"

namespace octomd {

/// One entry of an energy file, named as GROMACS names it.
struct Observable {
  std::string name;
  std::string unit;
  double value = 0;
};

/// The fields that are wanted of a step.
struct FrameFields {
  bool energies = false;
  bool positions = false;
  bool velocities = false;
  bool forces = false;
  bool modules = false;
  bool on_device = false;  ///< The vectors stay there. Only for a question, not for reporters.

  bool has_atoms() const { return positions || velocities || forces; }
  bool any() const { return energies || modules || has_atoms(); }
  friend bool operator==(const FrameFields&, const FrameFields&) = default;
  friend FrameFields operator|(FrameFields a, FrameFields b) {
    return {a.energies || b.energies, a.positions || b.positions, a.velocities || b.velocities, a.forces || b.forces,
            a.modules || b.modules};
  }
};

/// A step's place in its run, which decides some of the output.
struct StepPlace {
  std::int64_t step = 0;
  bool is_first = false;
  bool is_last = false;
};

/// What is known of one step. A field that nobody asked for is empty. Atoms are in input order.
struct Frame {
  StepPlace place;
  double time = 0;
  Box box{};
  std::vector<Observable> energies;  ///< The same names in the same order throughout a run.
  /// What modules have given to the Registry by these names. It comes with the energies.
  std::map<std::string, std::vector<double>> samples;
  /// The entries of State::modules as the step has left them.
  std::map<std::string, std::vector<double>> modules;
  std::vector<Vec3f> positions, velocities, forces;
  /// With FrameFields::on_device, in place of those three: all of them, one after the other, in the device's memory.
  std::shared_ptr<const Vec3f> on_device;

  /// The value of the named entry of `energies`, or null.
  const double* energy(std::string_view name) const {
    for (const Observable& entry : energies) {
      if (entry.name == name) return &entry.value;
    }
    return nullptr;
  }
};

/// Receives frames in step order, on a thread of its own.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// The fields that it needs of a step. A pure function: it is called ahead of the step, from another thread.
  virtual FrameFields needs(StepPlace place) const = 0;

  /// Called for each step of which it needs any field. The frame may hold more than that.
  virtual void report(const Frame& frame) = 0;
};

}  // namespace octomd
