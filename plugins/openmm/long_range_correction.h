#pragma once

#include <map>

#include "lepton/ExpressionProgram.h"
#include "openmm/internal/ContextImpl.h"
#include "part.h"

namespace octomd_openmm {

/// The energy of a CustomNonbondedForce that its cut-off and its switch leave out, as OpenMM defines it.
class LongRangeCorrection {
 public:
  LongRangeCorrection(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context);

  /// At the Context's parameters. It integrates for all pairs of classes, so its results are kept.
  double energy_times_volume();

 private:
  using Variables = std::map<std::string, double>;

  /// Of r^2 times the energy that is left out.
  double integral(Variables& variables, int intervals) const;

  OpenMM::ContextImpl* context_;
  Lepton::ExpressionProgram program_;
  double cutoff_, switch_start_, particle_count_;
  std::vector<std::string> names_, globals_;
  std::vector<std::vector<double>> classes_;
  std::map<Pair, double> pair_counts_;
  std::map<Variables, double> known_;
};

}  // namespace octomd_openmm
