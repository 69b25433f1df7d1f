#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace octomd {

/// Statistics of every energy term over a stretch of steps.
struct EnergySums {
  std::int64_t steps = 0;
  std::int64_t samples = 0;
  /// For each term; empty until the first sample.
  std::vector<double> sums, squared_deviations;

  /// Welford's update, which loses no digits when the fluctuation is small beside the mean.
  void add_sample(std::span<const double> values) {
    sums.resize(values.size());
    squared_deviations.resize(values.size());
    const auto n = static_cast<double>(samples++);
    for (std::size_t term = 0; term < values.size(); ++term) {
      const double deviation = n > 0 ? values[term] - sums[term] / n : 0;
      squared_deviations[term] += deviation * deviation * n / (n + 1);
      sums[term] += values[term];
    }
  }
};

/// Free-energy samples that wait for the next frame of an energy file.
struct PendingSamples {
  double start_time = 0;                     ///< That of the first sample.
  std::vector<std::vector<double>> columns;  ///< Empty unless the file takes such samples.
};

/// What an energy file and a log need to remember of earlier steps.
struct EnergyHistory {
  EnergySums since_frame;  ///< `gmx energy` takes its averages from these.
  EnergySums whole_run;
  PendingSamples pending;
};

}  // namespace octomd
