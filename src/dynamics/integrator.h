#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "domain/domain.h"
#include "model/frame.h"
#include "model/run_params.h"
#include "model/state.h"

namespace octomd {

/// Moves the owned atoms through one time step, with constraints and coupling. It must not outlive its Domain.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// Takes the coupling variables, once the domain holds the state's atoms and box. Unless it is a restart, it does
  /// what comes before a first step: constraining, and the kinetic energy of the half step before.
  virtual void start(const State& state) = 0;

  /// For when the domain has new parameters: it brings masses, constraint lengths and friction up to date.
  virtual void follow_parameters() = 0;

  /// For when the domain has new slots. The device must be idle.
  virtual void forget_plans() = 0;

  /// The coupling variables as they are now. It waits for the device.
  virtual CouplingState coupling() const = 0;

  /// Sets `kind.integrator`, and `kind.virial` if a barostat needs it. `kind.energy` is already set.
  virtual void classify(StepPlace place, StepKind& kind) const = 0;

  /// Adds the tasks that must come first in a step with a search: a box that has sheared too far is set upright.
  virtual void add_tasks_before_search(Plan& plan) const = 0;

  /// Adds the tasks that follow the forces. They consume and clear Domain::forces, and put what observe() needs into
  /// the ledger on energy steps. If `step.frame` is set, they copy the velocities that a trajectory holds to the frame.
  virtual void add_tasks(Plan& plan, Step step) const = 0;

  /// Appends what follows "Potential" in an energy file: kinetic and total energy, temperature, pressure, box and so
  /// on.
  virtual void observe(Record record, double potential, std::vector<Observable>& observables) const = 0;
};

/// `slow_forces` holds, by slot, the forces that multiple time stepping computes on steps with `slow_forces`. The
/// integrator weighs, adds and clears them. It is empty without multiple time stepping, and must outlive the
/// integrator.
std::unique_ptr<Integrator> make_integrator(Domain& domain, const System& system, const RunParams& params,
                                            const Buffer<Float4>& slow_forces);

/// Names each setting of the dynamics that is not supported.
std::vector<std::string> unsupported_dynamics(const System& system, const RunParams& params);

}  // namespace octomd
