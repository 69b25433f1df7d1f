#pragma once

#include <vector>

#include "dynamics/group_sums.h"
#include "model/frame.h"
#include "model/run_params.h"
#include "model/state.h"

namespace octomd {

/// The flow that `cos-acceleration` or `deform` drives. It is no heat: temperatures leave it out, and the thermostat
/// leaves it alone. The arguments must outlive it.
class Flow {
 public:
  static bool is_driven(const RunParams& params) { return params.cosine_acceleration != 0 || params.deformation; }

  Flow(Domain& domain, const RunParams& params, Buffer<int> tags);

  /// Adds the tasks that fill the buffer that it returns, with the velocities less the flow.
  const Buffer<Float4>& thermal_velocities(Plan& plan) const;

  /// Changes the velocities so that the update which follows accelerates the flow, and does not scale it.
  void drive(Plan& plan, bool is_coupled, const Buffer<VelocityFactors>& factors) const;

  /// Setting up has put the atoms of `state` into the box. Each gets the velocity of the image that it is now.
  void follow_images(const State& state) const;

  /// Gives the box its shape for the next step.
  void deform_box(Plan& plan, Step step) const;
  /// The images of a deforming box move apart. So the flow is taken from the atoms while a search moves them to others.
  void before_search(Plan& plan) const { add_stream(plan, -1); }
  void after_search(Plan& plan) const { add_stream(plan, 1); }

  /// After thermal_velocities, it gives the ledger what observe() needs.
  void record(Plan& plan) const;
  void observe(Record record, const Box& box, std::vector<Observable>& observables) const;

 private:
  Kernel& kernel(const char* name) const;
  void measure(Plan& plan) const;
  void add_stream(Plan& plan, float sign) const;

  Domain* domain_;
  const RunParams* params_;
  GroupChunks chunks_;
  LowerTriangle rates_{};
  int first_entry_;
  Buffer<int> tags_;
  Buffer<double> rows_;
  Buffer<Float4> thermal_;
};

}  // namespace octomd
