#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/energy_sums.h"
#include "formats/output_file.h"
#include "model/frame.h"
#include "report/dhdl_samples.h"
#include "report/output_schedule.h"

namespace octomd {

/// Writes an .edr file, and keeps the sums over the steps between its frames. The arguments must outlive it.
class EnergyReporter : public Reporter {
 public:
  EnergyReporter(OutputFile& file, const OutputSchedule& schedule, const RunParams& params, std::int64_t first_step,
                 double time_step)
      : file_(file), schedule_(schedule), params_(params), time_step_(time_step), uncounted_step_(first_step) {}

  /// Goes on where a checkpoint left the file. Its terms, and their order, stay as they are.
  void continue_file(EnergyHistory history);

  /// Adds free-energy samples to the file. It comes before continue_file.
  void include_samples();

  /// Throws unless a file that is continued has just the terms of these energies.
  void require_same_terms(std::span<const Observable> energies) const;

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

  /// The sums before `step`, which must not have been reported.
  EnergyHistory history_before(std::int64_t step) const;

  const EnergySums& whole_run() const { return history_.whole_run; }
  /// The terms, each with its mean over the whole run. Empty if there has been no sample.
  std::vector<Observable> averages() const;

 private:
  bool has_sample(StepPlace place) const { return samples_ && samples_->is_due_at(place.step); }
  void match_terms(const Frame& frame);

  OutputFile& file_;
  const OutputSchedule& schedule_;
  const RunParams& params_;
  double time_step_;
  bool continues_file_ = false;
  std::vector<Observable> terms_;
  std::vector<std::size_t> index_in_frame_;  ///< For each term.
  std::optional<DhdlSamples> samples_;
  EnergyHistory history_;
  std::int64_t uncounted_step_;
};

}  // namespace octomd
