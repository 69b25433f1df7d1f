// A window of order n is the B-spline of order n - 2, convolved with u - bend u^3 + step, where u = 1 - |x| > 0.
#include "forces/pme/window.h"

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace octomd {
namespace {

struct Tent {
  // These factors minimise the estimated error of the force, on all grids that are chosen in practice.
  explicit Tent(const Window& window)
      : bend(1.8 * window.taper), step(std::ldexp(0.85 * window.taper, window.order - 4)) {}

  double area() const { return 1 - bend / 2 + 2 * step; }

  double bend, step;
};

/// In the distance from the middle of a cell.
using Piece = std::array<double, window_terms>;

double value_of(const Piece& piece, double t) {
  double sum = 0;
  for (int k = window_terms - 1; k >= 0; --k) sum = sum * t + piece[k];
  return sum;
}

std::vector<Piece> convolved_with_cell(const std::vector<Piece>& pieces) {
  std::vector<Piece> result(pieces.size() + 1);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Piece integral{};
    for (int k = 1; k < window_terms; ++k) {
      integral[k] = pieces[i][k - 1] / k;
      result[i][k] -= integral[k];
      result[i + 1][k] += integral[k];
    }
    result[i][0] += value_of(integral, 0.5);
    result[i + 1][0] -= value_of(integral, -0.5);
  }
  return result;
}

/// The weight of each grid point.
std::vector<Piece> pieces_of(const Window& window) {
  const Tent tent(window);
  std::vector<Piece> pieces;
  for (const double sign : {-1, 1}) {
    // With u = 1/2 + sign t.
    pieces.push_back(
        {0.5 - tent.bend / 8 + tent.step, sign * (1 - 0.75 * tent.bend), -1.5 * tent.bend, -sign * tent.bend});
    for (double& coefficient : pieces.back()) coefficient /= tent.area();
  }
  while (std::ssize(pieces) < window.order) pieces = convolved_with_cell(pieces);
  return pieces;
}

}  // namespace

double Window::response(double frequency) const {
  const double x = std::numbers::pi * frequency;
  if (std::abs(x) < 1e-5) return 1;
  const Tent tent(*this);
  const double sinc = std::sin(x) / x;
  double value = sinc * sinc - 1.5 * tent.bend * (1 - sinc * sinc) / (x * x) + 2 * tent.step * sinc * std::cos(x);
  for (int k = 2; k < order; ++k) value *= sinc;
  return value / tent.area();
}

double Window::gain(double frequency, bool least_squares) const {
  // Interpolation must agree with GROMACS to rounding, and its aliases fall off half as fast.
  const int reach = least_squares ? 2 : order <= 4 ? 48 : 12;
  const double own = response(frequency);
  double sum = 0;
  for (int shift = -reach; shift <= reach; ++shift) {
    const double alias = response(frequency + shift) / own;
    sum += least_squares ? alias * alias : order * shift % 2 == 0 ? alias : -alias;
  }
  return 1 / (sum * sum);
}

WindowPolynomials Window::polynomials() const {
  const std::vector<Piece> pieces = pieces_of(*this);
  WindowPolynomials result{};
  for (int i = 0; 2 * i < order; ++i) {
    for (int k = 0; k < window_terms; ++k) {
      result.weights[i][k] = static_cast<float>(pieces[i][k]);
      if (k > 0) result.slopes[i][k - 1] = static_cast<float>(k * pieces[i][k]);
    }
  }
  return result;
}

double Window::peak_weight() const { return value_of(pieces_of(*this)[(order - 1) / 2], order % 2 == 0 ? -0.5 : 0); }

}  // namespace octomd
