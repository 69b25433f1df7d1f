#pragma once

#include <vector>

#include "device/plan.h"
#include "domain/ledger.h"
#include "domain/step.h"
#include "model/frame.h"
#include "model/module_settings.h"
#include "model/run_params.h"
#include "model/state.h"

namespace octomd {

/// One contribution to the potential energy. Its constructor declares its state, parameters and outputs to the Domain's
/// Registry. It must not outlive that Domain.
class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// Adds tasks that add forces (kJ/mol/nm) to the slots of `forces`, and the term's energies and its own virial to
  /// the ledger if the step asks for them.
  virtual void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const = 0;

  /// Adds those that should come before the search and before any term's other tasks.
  virtual void add_first_tasks(Plan& /*plan*/, Step /*step*/) const {}

  /// Adds those that need what every term's add_tasks has left.
  virtual void add_later_tasks(Plan& /*plan*/, Step /*step*/, const Buffer<Float4>& /*forces*/) const {}

  /// Adds those that follow the integrator's, before the ledger is closed.
  virtual void add_last_tasks(Plan& /*plan*/, Step /*step*/) const {}

  /// Null unless it can honour Step::potential.
  virtual const MeshPotential* potential() const { return nullptr; }

  /// Trades what it has learnt with the other simulations of an ensemble, after each step that is a multiple of
  /// ModuleSettings::meeting_interval. It may wait for the device.
  virtual void meet(const AllGather& /*all_gather*/) {}

  /// The run goes on from this state, whose entries the Registry has loaded. It may wait for the device.
  virtual void start(const State& /*state*/) {}

  /// Settings have changed, and the Registry's parameters with them. Returns whether earlier plans are void.
  virtual bool follow_parameters(const RunParams& /*params*/) { return false; }

  /// Takes up a change of LongMolecules, and of Domain::images. Earlier plans are then void.
  virtual void follow_long_molecules() {}

  /// Takes up what Domain::lay_out has changed. Earlier plans are then void.
  virtual void follow_layout() {}

  /// Appends what it has for the energy file besides its parts of the potential.
  virtual void observe(Record /*record*/, std::vector<Observable>& /*observables*/) const {}
};

}  // namespace octomd
