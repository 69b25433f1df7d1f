#pragma once

#include <cstdint>
#include <string>

#include "engine/simulation.h"
#include "ensemble/trials.h"

namespace octomd {

/// One simulation's part in replica exchange. As in GROMACS, the energies of a step decide, and the atoms move once
/// that step is taken. It must be among its simulation's reporters. All replicas make each call together.
class Replica : public Reporter {
 public:
  Replica(Ensemble& ensemble, const System& system, const RunParams& params, const State& state,
          ExchangeOptions options);

  /// What to build the simulation from: it computes the energies at the lambda states of all partners, and all
  /// replicas get the same Ewald splitting, whose small offset of the energy then cancels.
  const RunParams& params() const { return params_; }
  const EngineOptions& engine_options() const { return engine_; }
  void adapt(Ensemble& ensemble, EngineOptions options, Device& device, const System& system, const State& state);

  /// Whether all have a replica, and these were made together with these options, and are at one step.
  static bool meet_again(Ensemble& ensemble, const Replica* own, std::int64_t step, ExchangeOptions options);

  const Trials& trials() const { return trials_; }

  /// The first step after `step` at which the simulation has to call attempt().
  std::int64_t next_attempt(std::int64_t step) const;
  /// Returns lines for the log.
  std::string attempt(Ensemble& ensemble, Simulation& simulation);

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  Offers gather_offers(Ensemble& ensemble);

  ExchangeOptions options_;
  std::vector<std::int64_t> serials_;  ///< Each replica of a process has its own.
  int index_;
  Trials trials_;
  RunParams params_;
  EngineOptions engine_;
  Frame frame_;
};

}  // namespace octomd
