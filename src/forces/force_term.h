#pragma once

#include <vector>

#include "device/plan.h"
#include "domain/ledger.h"
#include "domain/step.h"
#include "model/frame.h"
#include "model/state.h"

namespace octomd {

struct Share;

/// One contribution to the potential energy. It must not outlive the Domain it was built for.
class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// Adds tasks that add forces (kJ/mol/nm) to the slots of `forces`, and the term's energies and its own virial to
  /// the ledger if the step asks for them.
  virtual void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const = 0;

  /// With several ranks: takes on its work for the atoms that this rank now owns, and asks for the others that it
  /// needs. Earlier plans are then void.
  virtual void take_share(Share& /*share*/) {}

  /// Takes up a change of LongMolecules, and of Domain::images. Earlier plans are then void.
  virtual void follow_long_molecules() {}

  /// Appends what it has for the energy file besides its EnergyTerms.
  virtual void observe(Record /*record*/, std::vector<Observable>& /*observables*/) const {}

  /// Fills the fields of a frame with energies that are its own, such as Frame::pull.
  virtual void sample(Record /*record*/, Frame& /*frame*/) const {}

  /// Adds what it carries from step to step to a state for a restart. It waits for the device.
  virtual void save(State& /*state*/) const {}

  /// Takes back the part of that which belongs to the atoms, when these are replaced by another simulation's.
  virtual void follow_atoms(const State& /*state*/) const {}
};

}  // namespace octomd
