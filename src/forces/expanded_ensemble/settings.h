#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/module_settings.h"
#include "physics/host_dialect.h"

namespace octomd {
namespace expanded {

using int64 = std::int64_t;

#include "forces/expanded_ensemble/layout.inc"

}  // namespace expanded

/// Monte Carlo moves between the lambda states. With FreeEnergyParams::temperatures it is simulated tempering.
struct ExpandedParams final : ModuleSettings {
  /// That of its entry of State::modules.
  static constexpr const char* state_name = "expanded-ensemble";

  expanded::ExpandedRules rules{};
  int interval = 0;                                ///< `nstexpanded`
  double temperature = 0;                          ///< `mc-temperature`
  int matrix_interval = 0;                         ///< `nst-transition-matrix`
  bool symmetrises = false;                        ///< `symmetrized-transition-matrix`
  std::vector<double> weights, visits, histogram;  ///< At the start, for each state. Empty stands for zeros.

  std::vector<double> first_state() const;

  std::unique_ptr<ModuleSettings> clone() const override { return std::make_unique<ExpandedParams>(*this); }
  std::string_view name() const override { return "expanded-ensemble"; }
  void check(const System& system, const RunParams& params) const override;
  std::vector<std::string> unsupported(const System& system, const RunParams& params) const override;
  void add_potential_to(Fingerprint& /*fingerprint*/) const override {}
  bool learns() const override { return true; }
  std::string summary() const override;
  std::string log_lines() const override;
  std::string log_entry(const RunParams& params, const Frame& frame, std::int64_t since) const override;
};

}  // namespace octomd
