#include "forces/pme/dispersion_strengths.h"

#include <array>
#include <cmath>

namespace octomd {

std::vector<DispersionProduct> dispersion_products(const System& system, LjGridRule rule) {
  const auto product = [&](double weight, auto factor_of_sigma) {
    DispersionProduct result{.weight = weight};
    for (int type = 0; type < system.lj_type_count; ++type) {
      const auto [c6, c12] = system.lj(type, type);
      const double sigma = c6 > 0 && c12 > 0 ? std::pow(c12 / c6, 1.0 / 6) : 1;
      result.strength_of_type.push_back(c6 > 0 ? std::sqrt(c6) * factor_of_sigma(sigma) : 0);
    }
    return result;
  };
  const auto one = [](double) { return 1.0; };
  if (rule == LjGridRule::geometric) return {product(1, one)};

  // C6 is sqrt(C6_i C6_j) (s_i + s_j)^6 / (64 s_i^3 s_j^3), with s the sigma in any unit. The binomial's terms pair
  // up as (s_i/s_j)^n + (s_j/s_i)^n, which is a difference of two products. A unit near sigma limits the cancellation.
  constexpr double unit = 0.35;
  constexpr std::array<double, 4> binomial = {20, 15, 6, 1};
  std::vector<DispersionProduct> products = {product(binomial[0] / 64, one)};
  for (int n = 1; n <= 3; ++n) {
    for (const double sign : {1.0, -1.0}) {
      products.push_back(product(sign * binomial[n] / 128, [&](double sigma) {
        return std::pow(sigma / unit, n) + sign * std::pow(sigma / unit, -n);
      }));
    }
  }
  return products;
}

std::vector<double> mesh_c6_table(const System& system, LjGridRule rule) {
  std::vector<double> table(system.lj_table.size());
  for (const auto& [weight, strengths] : dispersion_products(system, rule)) {
    auto entry = table.begin();
    for (const double first : strengths) {
      for (const double second : strengths) *entry++ += weight * first * second;
    }
  }
  return table;
}

}  // namespace octomd
