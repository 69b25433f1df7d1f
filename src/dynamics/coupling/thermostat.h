#pragma once

#include <string>

#include "dynamics/coupling/baths.h"
#include "dynamics/kinetic.h"
#include "model/state.h"

namespace octomd {

/// Turns kinetic energies into the factors that the update applies: Berendsen, v-rescale, Nose-Hoover, or the friction
/// and noise of stochastic dynamics. The arguments must outlive it.
class Thermostat {
 public:
  Thermostat(Domain& domain, const RunParams& params, const Baths& baths, const Kinetic& kinetic);

  /// These wait for the device.
  void write(const CouplingState& coupling) const;
  void read(CouplingState& coupling) const;

  /// Advances its variables and sets the factors. A Nose-Hoover chain of velocity Verlet advances by half of the
  /// period.
  void couple(Plan& plan, int offset) const;
  /// With simulated tempering, the baths take the temperature of the next lambda state. With `scales`, the chains
  /// follow, and the factors are set for the velocities to do so.
  bool is_tempered() const { return temperatures_.size() > 0; }
  void temper(Plan& plan, bool scales) const;
  /// Applies the factors at once, rather than in an update, and to the kinetic tensors too.
  void scale_velocities(Plan& plan, int offset, const Buffer<int>& tags) const;

  /// Gives the ledger what energy() and observe() need. The scale factor is 1 unless it has acted in this step.
  void record(Plan& plan, Step step, bool has_acted) const;

  /// Its part of the conserved energy.
  double energy(Record record) const;
  void observe(Record record, const std::vector<std::string>& group_names, std::vector<Observable>& observables) const;

  const Buffer<VelocityFactors>& factors() const { return factors_; }

 private:
  Kernel& kernel(const char* name) const;
  int stride() const { return thermostat_chain + 2 * links_; }

  Domain* domain_;
  const RunParams* params_;
  const Baths* baths_;
  const Kinetic* kinetic_;
  bool has_chains_;
  int links_ = 0;
  int first_entry_ = 0;
  Buffer<double> state_, temperatures_, next_lambda_state_;
  Buffer<VelocityFactors> factors_;
};

}  // namespace octomd
