#include "dynamics/minimise/minimiser.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "dynamics/minimise/curvature.h"

namespace octomd {
namespace {

/// In nm. Single precision cannot tell places much closer than this apart.
constexpr double shortest_move = 1e-6;

/// Follows the force, with a stride that grows after a success and shrinks after a failure.
class SteepestDescent final : public Minimiser {
 public:
  SteepestDescent(Landscape& landscape, const Minimisation& params)
      : landscape_(&landscape), stride_(params.initial_step) {}

  StepOutcome step() override {
    if (!has_heading_) landscape_->turn(0);
    const bool is_lower = landscape_->probe(stride_).potential < landscape_->base().potential;
    has_heading_ = !is_lower;
    stride_ *= is_lower ? 1.2 : 0.5;
    if (!is_lower) return stride_ < shortest_move ? StepOutcome::stuck : StepOutcome::rejected;
    landscape_->advance();
    return StepOutcome::advanced;
  }

 private:
  Landscape* landscape_;
  double stride_;
  bool has_heading_ = false;
};

/// Polak-Ribiere conjugate gradients, or L-BFGS. The line search goes by slopes, which stay accurate near the minimum,
/// where differences in energy are lost in rounding.
class LineSearches final : public Minimiser {
 public:
  LineSearches(Landscape& landscape, const Minimisation& params)
      : landscape_(&landscape),
        restart_interval_(params.restart_interval),
        longest_move_(std::max(params.initial_step, 0.1)),
        stride_(params.initial_step) {
    if (params.method == Minimisation::Method::low_memory_bfgs) curvature_.emplace(landscape, params.correction_count);
  }

  StepOutcome step() override {
    if (!curvature_ && is_due(steps_++, restart_interval_)) memory_ = 0;
    const double old_force2 = landscape_->base().survey.force2;
    const double slope = landscape_->turn(memory_);
    const bool is_predicted = curvature_ && memory_ > 0;
    if (is_predicted)
      stride_ = std::clamp(predicted_scale_ * landscape_->heading_length(), shortest_move, longest_move_);
    if (!(slope < 0) || !search_line(slope, is_predicted ? 0.9 : 0.3)) {
      if (curvature_) curvature_->forget();
      const bool was_steepest = memory_ == 0;
      memory_ = 0;
      return was_steepest ? StepOutcome::stuck : StepOutcome::rejected;
    }
    if (++steps_since_lowest_ > patience) return StepOutcome::stuck;
    landscape_->advance();
    const Evaluation& now = landscape_->base();
    memory_ = std::max((now.survey.force2 - now.survey.along_base) / old_force2, 0.0);
    if (curvature_) {
      predicted_scale_ = curvature_->learn(stride_ / landscape_->heading_length());
      memory_ = predicted_scale_ > 0 ? 1 : 0;
    }
    if (now.potential < lowest_potential_ || now.survey.force2 < lowest_force2_) steps_since_lowest_ = 0;
    lowest_potential_ = std::min(lowest_potential_, now.potential);
    lowest_force2_ = std::min(lowest_force2_, now.survey.force2);
    return StepOutcome::advanced;
  }

 private:
  /// The steps after which it gives up if neither the energy nor the force has reached a new low.
  static constexpr int patience = 50;

  struct Point {
    double distance, potential, slope;
  };

  /// Where the slope would vanish if it were linear.
  static double secant_root(const Point& a, const Point& b) {
    return a.distance + (b.distance - a.distance) * a.slope / (a.slope - b.slope);
  }

  /// Leaves the probe where only that part of the slope is left, or at least somewhere lower. False if it finds no such
  /// place.
  bool search_line(double first_slope, double part) {
    const Point start{0, landscape_->base().potential, first_slope};
    const double rounding = 1e-6 * std::abs(start.potential);
    Point downhill = start;
    std::optional<Point> beyond;
    while (!beyond || beyond->distance - downhill.distance > std::max(shortest_move, 1e-3 * downhill.distance)) {
      const Point here{stride_, landscape_->probe(stride_).potential, landscape_->slope()};
      const bool is_lower = here.potential <= downhill.potential + rounding;
      if (is_lower && std::abs(here.slope) <= part * -first_slope) return true;
      if (is_lower && here.slope < 0) {
        if (stride_ >= longest_move_) return true;
        downhill = here;
      } else {
        beyond = here;
      }
      stride_ = beyond ? interpolate(downhill, *beyond) : extrapolate(start, downhill);
    }
    if (downhill.distance < shortest_move) {
      stride_ = 10 * shortest_move;
      return false;
    }
    stride_ = downhill.distance;
    return std::isfinite(landscape_->probe(stride_).potential);
  }

  static double interpolate(const Point& low, const Point& high) {
    const double margin = (high.distance - low.distance) / 10;
    if (!(high.slope > 0) || !std::isfinite(high.slope)) return (low.distance + high.distance) / 2;
    return std::clamp(secant_root(low, high), low.distance + margin, high.distance - margin);
  }

  double extrapolate(const Point& start, const Point& last) const {
    const double root = last.slope > start.slope ? secant_root(start, last) : longest_move_;
    return std::min(std::clamp(root, 1.2 * last.distance, 5 * last.distance), longest_move_);
  }

  Landscape* landscape_;
  int restart_interval_;
  double longest_move_, stride_;
  double memory_ = 0, predicted_scale_ = 0;
  std::optional<Curvature> curvature_;
  std::int64_t steps_ = 0;
  int steps_since_lowest_ = 0;
  double lowest_potential_ = std::numeric_limits<double>::infinity();
  double lowest_force2_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::unique_ptr<Minimiser> make_minimiser(Landscape& landscape, const Minimisation& params) {
  if (params.method == Minimisation::Method::steepest_descent) {
    return std::make_unique<SteepestDescent>(landscape, params);
  }
  return std::make_unique<LineSearches>(landscape, params);
}

}  // namespace octomd
