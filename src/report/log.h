#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "formats/output_file.h"
#include "model/frame.h"
#include "report/output_schedule.h"

// Parts of the log that scripts look for have GROMACS's words and columns.
namespace octomd {

/// Writes the energies at `nstlog`. The arguments must outlive it.
class LogReporter : public Reporter {
 public:
  LogReporter(OutputFile& file, const OutputSchedule& schedule, const RunParams& params, std::int64_t first_step)
      : file_(file), schedule_(schedule), params_(params), last_step_(first_step - 1) {}

  FrameFields needs(StepPlace place) const override;
  void report(const Frame& frame) override;

 private:
  OutputFile& file_;
  const OutputSchedule& schedule_;
  const RunParams& params_;
  std::int64_t last_step_;
};

/// Rows of five values, each below its name.
std::string term_rows(std::span<const Observable> terms);

/// The main terms, with their heading.
std::string energy_table(std::span<const Observable> energies);

/// How long a stretch of steps took.
struct Timing {
  std::int64_t steps = 0;
  double time_step = 0;
  double wall_seconds = 0;
  double core_seconds = 0;

  double ns_per_day() const { return static_cast<double>(steps) * time_step * 86.4 / wall_seconds; }
};

/// The lines that start with "Time:" and "Performance:", below their headings.
std::string performance_lines(const Timing& timing);

/// As in "Fri Mar  6 12:58:22 2026".
std::string local_time();

}  // namespace octomd
