#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "ensemble/cross_energy.h"
#include "ensemble/trials.h"

namespace octomd {

/// One simulation's part in replica exchange. As in GROMACS, the energies of a step decide, and the atoms move once
/// that step is taken. Where the potentials differ, the cross energies of the very atoms that would move decide.
/// It must be among its simulation's reporters. All replicas make each call that takes an Ensemble together.
class Replica : public Reporter {
 public:
  /// `bias` is empty unless the host computes a force. The device and the system must outlive it.
  Replica(Ensemble& ensemble, Device& device, const System& system, const RunParams& params, const State& state,
          ExchangeOptions options, EngineOptions engine, BiasEnergy bias);

  /// Whether all have a replica, and these were made together with these options, and are at one step.
  static bool meet_again(Ensemble& ensemble, const Replica* own, std::int64_t step, ExchangeOptions options);

  /// What to build the simulation from: it computes the energies at the lambda states of all partners, and all
  /// replicas get the same Ewald splitting, whose small offset of the energy then cancels.
  const RunParams& params() const { return params_; }
  const EngineOptions& engine_options() const { return engine_; }

  const Trials& trials() const { return trials_; }

  /// The first step after `step` at which the simulation has to call attempt().
  std::int64_t next_attempt(std::int64_t step) const;
  /// Returns lines for the log.
  std::string attempt(Ensemble& ensemble, Simulation& simulation);

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  void agree_on_mesh(Ensemble& ensemble, Device& device, const System& system, const State& state);
  void reach_all_lambda_states();
  Offers gather_offers(Ensemble& ensemble) const;
  /// `own` is null if this replica is not tried.
  Offers gather_cross_offers(Ensemble& ensemble, CrossEnergy& energy, std::int64_t step, const State* own) const;

  ExchangeOptions options_;
  std::vector<std::int64_t> serials_;  ///< Each replica of a process has its own.
  int index_;
  Trials trials_;
  RunParams params_;
  EngineOptions engine_;
  std::optional<CrossEnergy> cross_energy_;
  Frame frame_;
};

}  // namespace octomd
