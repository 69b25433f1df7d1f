#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace octomd {

/// The mean, the spread and the least-squares slope of values over time. It leaves out those that are not finite.
class Trend {
 public:
  void add(double time, double value);

  std::int64_t count() const { return count_; }
  double mean_time() const { return mean_time_; }
  double mean() const { return mean_; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  double deviation() const;
  /// Zero unless the times differ.
  double slope() const { return time_squares_ > 0 ? products_ / time_squares_ : 0; }

 private:
  std::int64_t count_ = 0;
  double mean_time_ = 0, mean_ = 0;
  double time_squares_ = 0, squares_ = 0, products_ = 0;  ///< Of the distances from the means.
  double lowest_ = std::numeric_limits<double>::infinity(), highest_ = -lowest_;
};

/// An .edr file of any length, in a size that can be drawn.
struct EnergyDigest {
  struct Term {
    std::string name, unit;
    Trend whole;
    std::vector<Trend> points;  ///< Each of frames_per_point frames. Only the terms that were asked for have them.
  };

  std::vector<Term> terms;
  std::int64_t frame_count = 0, frames_per_point = 1;
  double first_time = 0, last_time = 0;
  bool times_are_steps = true;
  std::string damage;  ///< Why the reading ended before the file did, if so.

  /// Null if the file lacks it.
  const Term* find(std::string_view name) const;
};

/// Throws an input Error if not even one frame can be read.
EnergyDigest digest_energies(const std::filesystem::path& path, std::span<const std::string_view> drawn);

}  // namespace octomd
