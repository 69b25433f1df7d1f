#include "pairs/ewald_fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/least_squares.h"
#include "physics/pair_potential.h"

namespace octomd {
namespace {

using Column = std::vector<double>;

double evaluate(const Column& terms, double leading, double x) {
  return std::accumulate(terms.rbegin(), terms.rend(), leading,
                         [x](double sum, double term) { return sum * x + term; });
}

/// Solves N - f D = 0 at the nodes, each time weighted by the last 1/D (Sanathanan and Koerner).
MonicRatio fit(const Column& nodes, const Column& values, int degree) {
  MonicRatio ratio;
  for (int iteration = 0; iteration < 8; ++iteration) {
    std::vector<Column> columns(2 * degree + 2);
    for (std::size_t row = 0; row < nodes.size(); ++row) {
      double term = 1 / evaluate(ratio.denominator, 1, nodes[row]);
      for (int n = 0; n <= degree; ++n, term *= nodes[row]) {
        columns[n].push_back(term);
        columns[degree + 1 + n].push_back((n < degree ? -term : term) * values[row]);
      }
    }
    const Column weights = least_squares(std::move(columns));
    ratio = {{weights.begin(), weights.begin() + degree + 1}, {weights.begin() + degree + 1, weights.end()}};
  }
  return ratio;
}

}  // namespace

double gaussian_force(double beta, double r2) {
  // The series of (erf(z) / z - 2 exp(-z^2) / sqrt(pi)) / z^2 has only positive terms, so nothing cancels.
  const double z2 = beta * beta * r2;
  double sum = 0;
  double term = 2.0 / 3;
  for (int n = 2; term > 1e-17 * sum; ++n) {
    sum += term;
    term *= 2 * z2 / (2 * n + 1);
  }
  return -beta * beta * beta * 2 * std::numbers::inv_sqrtpi * std::exp(-z2) * sum;
}

MonicRatio fit_gaussian_force(double beta, double cutoff) {
  constexpr int node_count = 200;
  // As a share of the force between unit charges at the cut-off.
  constexpr double tolerance = 1e-5;
  Column nodes;
  Column values;
  for (int k = 0; k < node_count; ++k) {
    nodes.push_back(cutoff * cutoff * (1 - std::cos(std::numbers::pi * k / (node_count - 1))) / 2);
    values.push_back(gaussian_force(beta, nodes.back()));
  }
  for (int degree = 2;; ++degree) {
    MonicRatio ratio = fit(nodes, values, degree);
    double worst = 0;
    for (int k = 0; k < node_count; ++k) {
      const double fitted = evaluate(ratio.numerator, 0, nodes[k]) / evaluate(ratio.denominator, 1, nodes[k]);
      worst = std::max(worst, std::abs(fitted - values[k]) * std::sqrt(nodes[k]) * cutoff * cutoff);
    }
    // It must also stay well below the force that the splitting itself drops at the cut-off.
    const double dropped = 1 + values.back() * cutoff * cutoff * cutoff;
    if (worst < std::clamp(dropped / 10, tolerance / 30, tolerance) || degree == exact::pair_max_terms - 1)
      return ratio;
  }
}

}  // namespace octomd
