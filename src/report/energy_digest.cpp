#include "report/energy_digest.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "formats/edr_reader.h"

namespace octomd {
namespace {

constexpr std::int64_t most_points = 1000;

/// The first pass. A run may still be writing the file, so the second reads only as many frames as this counts.
EnergyDigest survey(const std::filesystem::path& path) {
  EdrReader reader(path);
  EnergyDigest digest;
  for (const Observable& term : reader.terms()) digest.terms.push_back({term.name, term.unit});
  try {
    while (const auto frame = reader.next()) {
      if (digest.frame_count++ == 0) digest.first_time = frame->time;
      digest.last_time = frame->time;
      digest.times_are_steps = digest.times_are_steps && frame->time == static_cast<double>(frame->step);
      for (std::size_t k = 0; k < digest.terms.size(); ++k) digest.terms[k].whole.add(frame->time, frame->values[k]);
    }
  } catch (const Error& error) {
    if (digest.frame_count == 0) throw;
    digest.damage = error.what();
  }
  if (digest.frame_count == 0) throw Error(ErrorKind::input, text("{} has no energies yet", path.string()));
  return digest;
}

}  // namespace

void Trend::add(double time, double value) {
  if (!std::isfinite(value)) return;
  const auto count = static_cast<double>(++count_);
  const double later = time - mean_time_, higher = value - mean_;
  mean_time_ += later / count;
  mean_ += higher / count;
  time_squares_ += later * (time - mean_time_);
  squares_ += higher * (value - mean_);
  products_ += later * (value - mean_);
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
}

double Trend::deviation() const { return count_ > 0 ? std::sqrt(squares_ / static_cast<double>(count_)) : 0; }

const EnergyDigest::Term* EnergyDigest::find(std::string_view name) const {
  const auto found = std::ranges::find(terms, name, &Term::name);
  return found == terms.end() ? nullptr : &*found;
}

EnergyDigest digest_energies(const std::filesystem::path& path, std::span<const std::string_view> drawn) {
  EnergyDigest digest = survey(path);
  digest.frames_per_point = (digest.frame_count + most_points - 1) / most_points;
  std::vector<std::size_t> columns;
  for (const std::string_view name : drawn) {
    if (const EnergyDigest::Term* term = digest.find(name)) columns.push_back(term - digest.terms.data());
  }
  EdrReader reader(path);
  for (std::int64_t index = 0; index < digest.frame_count; ++index) {
    const auto frame = reader.next();
    if (!frame || frame->values.size() != digest.terms.size()) {
      throw Error(ErrorKind::input, text("{} changed while it was read", path.string()));
    }
    for (const std::size_t column : columns) {
      std::vector<Trend>& points = digest.terms[column].points;
      if (index % digest.frames_per_point == 0) points.emplace_back();
      points.back().add(frame->time, frame->values[column]);
    }
  }
  return digest;
}

}  // namespace octomd
