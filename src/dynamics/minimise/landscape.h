#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "domain/domain.h"
#include "dynamics/constraints/solver.h"
#include "model/run_params.h"
#include "physics/host_dialect.h"

namespace octomd {

#include "dynamics/minimise/survey.inc"

/// What is known of a configuration. Forces along constraints and frozen axes do not count.
struct Evaluation {
  /// Infinite if the constraints could not be met or a force is not finite.
  double potential = std::numeric_limits<double>::infinity();
  Survey survey{};
  std::vector<double> record;

  double max_force() const { return std::sqrt(survey.max_force2); }
};

/// The potential energy as a minimiser explores it: from a *base*, along a *heading*. All vectors stay on the device.
class Landscape {
 public:
  /// Leaves the forces of the domain's positions in the domain, and returns the closed ledger. It may reassign slots.
  using Evaluate = std::function<std::vector<double>()>;

  /// It claims ledger entries.
  Landscape(Domain& domain, const System& system, const RunParams& params, Evaluate evaluate);

  /// Makes the domain's positions the base, after constraining them if the input asks for that. It throws if they
  /// cannot be constrained or have no finite forces.
  void start();

  /// Sets the heading to the base's force plus `memory` times the old heading.
  /// Returns the slope at the base: the change of the energy per nm that the fastest atom moves.
  double turn(double memory);

  /// For a minimiser that works out the next heading on the device. The length is that of its longest vector.
  const Buffer<Float4>& heading() const { return heading_; }
  double heading_length() const { return heading_length_; }
  const Buffer<Float4>& forces() const { return base_forces_; }
  Device& device() const { return *device_; }

  /// Evaluates the configuration in which the fastest atom has gone `distance` nm along the heading.
  const Evaluation& probe(double distance);
  /// The slope there, as for turn().
  double slope() const { return -probed_.survey.along_heading / heading_length_; }

  /// Makes the last probed configuration the base.
  void advance();

  const Evaluation& base() const { return base_; }
  /// These wait for the device. Forces include those on frozen atoms.
  std::vector<Vec3f> base_positions() const { return read(base_positions_); }
  std::vector<Vec3f> base_forces() const { return read(base_forces_); }
  const ConstraintSolver& constraints() const { return constraints_; }

 private:
  Kernel& kernel(const char* name) const;
  void add_gather(Plan& plan, const Buffer<Float4>& by_slot, const Buffer<Float4>& by_atom) const;
  void add_survey(Plan& plan, const Buffer<Float4>& forces) const;
  void prepare_plans();
  Status move(double scale);
  void evaluate();
  Survey read_survey() const;
  std::vector<Vec3f> read(const Buffer<Float4>& vectors) const;

  Domain* domain_;
  Device* device_;
  const System* system_;
  bool constrain_start_;
  Evaluate evaluate_;
  ConstraintSolver constraints_;
  Buffer<Float4> base_positions_, base_forces_, probed_positions_, probed_forces_, heading_, moves_;
  Buffer<float> memory_;
  Buffer<double> scale_, constraint_record_;
  Buffer<Status> status_;
  Buffer<Survey> survey_parts_;
  std::unique_ptr<Executable> turn_, move_, survey_;
  double heading_length_ = 1;  ///< Of its longest vector.
  Evaluation base_, probed_;
};

}  // namespace octomd
