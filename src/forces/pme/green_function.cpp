#include "forces/pme/green_function.h"

#include <cmath>
#include <numbers>

namespace octomd {
namespace {

using std::numbers::pi;

/// In units of beta. A Gaussian's spectrum is below 2e-9 from here on.
constexpr double gaussian_reach = 9;

}  // namespace

std::vector<Float4> GreenFunction::cubic_pieces() const {
  const double width = 1 / pieces_per_wave_number();
  const auto slope = [&](double k) { return (shape(k + 1e-3 * width) - shape(k - 1e-3 * width)) / 2e-3; };
  std::vector<Float4> pieces(green_pieces);
  for (int piece = 0; piece < green_pieces - 1; ++piece) {
    const double k = piece * width;
    const double rise = shape(k + width) - shape(k);
    const double start_slope = slope(k);
    const double end_slope = slope(k + width);
    pieces[piece] = {static_cast<float>(shape(k)), static_cast<float>(start_slope),
                     static_cast<float>(3 * rise - 2 * start_slope - end_slope),
                     static_cast<float>(start_slope + end_slope - 2 * rise)};
  }
  return pieces;
}

GreenScales GreenFunction::scales(double coupling, double unit) const {
  // The planes' transform is twice the true one.
  return {.pieces_per_wave_number = static_cast<float>(pieces_per_wave_number()),
          .zero_mode = static_cast<float>(zero_mode),
          .potential_scale = static_cast<float>(coupling / (2 * unit)),
          .energy_scale = static_cast<float>(0.5 / (2 * unit))};
}

GreenFunction coulomb_green_function(const Splitting& splitting) {
  return {.is_coulomb = true,
          .shape = [splitting](double k) { return 4 * pi * smooth_spectrum(splitting, k); },
          .reach = splitting.is_gaussian() ? gaussian_reach * splitting.beta : polynomial_reach / splitting.cutoff,
          .zero_mode = -short_range_integral(splitting)};
}

GreenFunction dispersion_green_function(double beta) {
  const auto shape = [beta](double k) {
    const double b = std::abs(k) / (2 * beta);
    return std::pow(std::sqrt(pi) * beta, 3) / 3 *
           ((1 - 2 * b * b) * std::exp(-b * b) + 2 * b * b * b * std::sqrt(pi) * std::erfc(b));
  };
  return {.is_coulomb = false, .shape = shape, .reach = gaussian_reach * beta, .zero_mode = shape(0)};
}

}  // namespace octomd
