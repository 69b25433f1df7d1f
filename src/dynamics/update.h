#pragma once

#include "dynamics/constraints/solver.h"
#include "dynamics/layout.h"

namespace octomd {

/// What acts on the velocities in one update, besides the forces.
struct Kick {
  bool is_coupled = false;
  bool has_box_friction = false;
  bool weighs_slow_forces = false;
};

/// The kick, the drift and the constraints: the part of a step that every atom goes through.
class Update {
 public:
  /// The thermostat fills `factors`, and the barostat `box_friction`. The arguments must outlive it.
  Update(Domain& domain, const System& system, const RunParams& params, const ConstraintSolver& constraints,
         const Buffer<Float4>& slow_forces, Buffer<VelocityFactors> factors, Buffer<LowerTriangle> box_friction);

  /// Moves the atoms on by one step, and clears the forces. For velocity Verlet the kick is a half one.
  void advance(Plan& plan, Step step, Kick kick) const;

  /// Velocity Verlet's other half kick, which brings the velocities to the time of the forces.
  void complete_velocities(Plan& plan) const;

 private:
  Kernel& kernel(const char* name, bool virial, bool slow_forces) const;
  Kernel& gathering_kernel(const MeshPotential& potential) const;
  void launch(Plan& plan, const UpdateJob& job, bool slow_forces, const MeshPotential* potential = nullptr) const;
  void finish_networks(Plan& plan, const UpdateJob& job) const;

  Domain* domain_;
  const RunParams* params_;
  const ConstraintSolver* constraints_;
  bool is_stochastic_, is_verlet_;
  int slope_entry_;  ///< In the ledger, for the constraints' derivative by lambda; or -1.
  KernelOptions options_;
  std::unique_ptr<Kernel> cpu_kernel_;  ///< Only on the CPU, and only if the run has plain steps.
  const Buffer<Float4>* slow_forces_;
  Buffer<Float4> network_moves_, accelerations_;
  Buffer<VelocityFactors> factors_;
  Buffer<LowerTriangle> box_friction_;
};

}  // namespace octomd
