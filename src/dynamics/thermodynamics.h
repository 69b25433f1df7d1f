#pragma once

#include <string>
#include <vector>

#include "dynamics/constraints/solver.h"
#include "dynamics/coupling/barostat.h"
#include "dynamics/coupling/thermostat.h"

namespace octomd {

/// Turns a step's record into the entries of an energy file that follow "Potential". The arguments must outlive it.
class Thermodynamics {
 public:
  Thermodynamics(const System& system, const RunParams& params, const ConstraintSolver& constraints,
                 const Kinetic& kinetic, const Thermostat& thermostat, const Barostat& barostat);

  void observe(Record record, double potential, std::vector<Observable>& observables) const;

 private:
  bool has_conserved_energy() const;
  void observe_box(Record record, double total_energy, std::vector<Observable>& observables) const;

  const RunParams* params_;
  const ConstraintSolver* constraints_;
  const Kinetic* kinetic_;
  const Thermostat* thermostat_;
  const Barostat* barostat_;
  double mass_a_ = 0, mass_b_ = 0;
  std::vector<std::string> group_names_;
};

}  // namespace octomd
