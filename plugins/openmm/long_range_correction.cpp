#include "long_range_correction.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "known_forms.h"

namespace octomd_openmm {
namespace {

/// From 0 to 1, by Gauss's rule of three points on each interval.
template <typename Function>
double integrate(Function function, int intervals) {
  const double offset = std::sqrt(0.15);
  double sum = 0;
  for (int k = 0; k < intervals; ++k) {
    const auto at = [&](double place) { return function((k + 0.5 + place) / intervals); };
    sum += (5 * at(-offset) + 8 * at(0) + 5 * at(offset)) / 18;
  }
  return sum / intervals;
}

}  // namespace

LongRangeCorrection::LongRangeCorrection(const OpenMM::CustomNonbondedForce& force, OpenMM::ContextImpl& context)
    : context_(&context),
      program_(program_with_tables(force)),
      cutoff_(force.getCutoffDistance()),
      switch_start_(force.getUseSwitchingFunction() ? force.getSwitchingDistance() : cutoff_),
      particle_count_(force.getNumParticles()) {
  for (int k = 0; k < force.getNumPerParticleParameters(); ++k) names_.push_back(force.getPerParticleParameterName(k));
  for (int k = 0; k < force.getNumGlobalParameters(); ++k) globals_.push_back(force.getGlobalParameterName(k));
  std::map<std::vector<double>, int> places;
  std::vector<int> class_of_particle;
  std::map<int, double> all;
  for (int particle = 0; particle < force.getNumParticles(); ++particle) {
    std::vector<double> values;
    force.getParticleParameters(particle, values);
    const auto [place, is_new] = places.try_emplace(values, classes_.size());
    if (is_new) classes_.push_back(values);
    ++all[class_of_particle.emplace_back(place->second)];
  }

  const auto add_products = [&](const std::map<int, double>& first, const std::map<int, double>& second,
                                double weight) {
    for (const auto& [i, first_count] : first) {
      for (const auto& [j, second_count] : second)
        pair_counts_[std::minmax(i, j)] += weight * first_count * second_count;
    }
  };
  // With no groups, OpenMM counts each particle's pair with itself.
  if (force.getNumInteractionGroups() == 0) {
    add_products(all, all, 0.5);
    for (const auto& [i, count] : all) pair_counts_[{i, i}] += count / 2;
  }
  for (int k = 0; k < force.getNumInteractionGroups(); ++k) {
    std::set<int> first_set, second_set;
    force.getInteractionGroupParameters(k, first_set, second_set);
    std::map<int, double> first, second, both;
    for (const int particle : first_set) ++first[class_of_particle[particle]];
    for (const int particle : second_set) {
      ++second[class_of_particle[particle]];
      if (first_set.contains(particle)) ++both[class_of_particle[particle]];
    }
    add_products(first, second, 1);
    add_products(both, both, -0.5);
    for (const auto& [i, count] : both) pair_counts_[{i, i}] -= count / 2;
  }
}

double LongRangeCorrection::integral(Variables& variables, int intervals) const {
  const auto weighted = [&](double r) {
    variables["r"] = r;
    return r * r * program_.evaluate(variables);
  };
  const double width = cutoff_ - switch_start_;
  const auto tail = [&](double x) { return weighted(cutoff_ / x) * cutoff_ / (x * x); };
  const auto faded = [&](double t) {
    return weighted(switch_start_ + t * width) * t * t * t * (10 + t * (6 * t - 15));
  };
  return integrate(tail, intervals) + (width > 0 ? width * integrate(faded, intervals) : 0);
}

double LongRangeCorrection::energy_times_volume() {
  Variables globals;
  for (const std::string& name : globals_) globals[name] = context_->getParameter(name);
  if (const auto found = known_.find(globals); found != known_.end()) return found->second;

  Variables variables = globals;
  for (int intervals = 4; intervals <= 256; intervals *= 4) {
    double sum = 0, size = 0, error = 0;
    for (const auto& [pair, count] : pair_counts_) {
      for (std::size_t k = 0; k < names_.size(); ++k) {
        variables[names_[k] + "1"] = classes_[pair.first][k];
        variables[names_[k] + "2"] = classes_[pair.second][k];
      }
      const double value = count * integral(variables, 2 * intervals);
      sum += value;
      size += std::abs(value);
      error += std::abs(value - count * integral(variables, intervals));
    }
    if (!(error <= 1e-5 * size)) continue;
    constexpr std::size_t most_kept = 1000;
    if (known_.size() == most_kept) known_.clear();
    return known_[globals] = 4 * std::numbers::pi * sum * particle_count_ / (particle_count_ + 1);
  }
  throw OpenMM::OpenMMException("octomd: the long-range correction of a CustomNonbondedForce does not converge");
}

}  // namespace octomd_openmm
