#include "physics/splitting.h"

#include <cmath>
#include <numbers>

namespace octomd {
namespace {

using std::numbers::pi;

/// The x >= 0 at which a function that falls from 1 to 0 reaches `value`.
template <typename Function>
double solve_falling(Function function, double value) {
  double low = 0;
  double high = 32;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (low + high) / 2;
    (function(middle) > value ? low : high) = middle;
  }
  return high;
}

/// The integral of t^power cos(x t) over [0, 1], for an even power.
double cosine_moment(int power, double x) {
  // Integration by parts cancels badly for small x, and the Taylor series for large x.
  if (x < 8) {
    double sum = 0;
    double term = 1;
    for (int n = 0; n < 48; n += 2) {
      sum += term / (power + n + 1);
      term *= -x * x / ((n + 1) * (n + 2));
    }
    return sum;
  }
  const double sine = std::sin(x);
  const double cosine = std::cos(x);
  double moment = sine / x;
  for (int n = 2; n <= power; n += 2) moment = sine / x + n * (cosine - (n - 1) * moment) / (x * x);
  return moment;
}

/// The sum of a_n term(2n).
template <typename Term>
double sum_over_powers(const Splitting& splitting, Term term) {
  double sum = 0;
  int power = 0;
  for (const double coefficient : splitting.polynomial) {
    sum += coefficient * term(power);
    power += 2;
  }
  return sum;
}

}  // namespace

Splitting gaussian_splitting(double cutoff, double tolerance) {
  return {.cutoff = cutoff, .beta = solve_falling([](double x) { return std::erfc(x); }, tolerance) / cutoff};
}

double dispersion_beta(double cutoff, double tolerance) {
  const auto share = [](double beta_r) {
    const double x = beta_r * beta_r;
    return std::exp(-x) * (1 + x + x * x / 2);
  };
  return solve_falling(share, tolerance) / cutoff;
}

double smooth_potential(const Splitting& splitting, double r) {
  if (splitting.is_gaussian()) return r > 0 ? std::erf(splitting.beta * r) / r : 2 * splitting.beta / std::sqrt(pi);
  if (r >= splitting.cutoff) return 1 / r;
  const double t = r / splitting.cutoff;
  return sum_over_powers(splitting, [&](int power) { return std::pow(t, power) / (power + 1); }) / splitting.cutoff;
}

double smooth_spectrum(const Splitting& splitting, double k) {
  if (splitting.is_gaussian()) return std::exp(-k * k / (4 * splitting.beta * splitting.beta));
  return sum_over_powers(splitting, [&](int power) { return cosine_moment(power, std::abs(k) * splitting.cutoff); });
}

double short_range_integral(const Splitting& splitting) {
  if (splitting.is_gaussian()) return pi / (splitting.beta * splitting.beta);
  const double second_moment = sum_over_powers(splitting, [](int power) { return 1.0 / (power + 3); });
  return 2 * pi * splitting.cutoff * splitting.cutoff * second_moment;
}

}  // namespace octomd
