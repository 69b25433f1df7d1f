#include "base/least_squares.h"

#include <numeric>

namespace octomd {
namespace {

using Column = std::vector<double>;

double inner_product(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

// By modified Gram-Schmidt.
Column least_squares(std::vector<Column> columns) {
  const std::size_t unknowns = columns.size() - 1;
  std::vector<Column> shares(unknowns, Column(columns.size()));
  for (std::size_t k = 0; k < unknowns; ++k) {
    for (std::size_t later = k + 1; later <= unknowns; ++later) {
      shares[k][later] = inner_product(columns[k], columns[later]) / inner_product(columns[k], columns[k]);
      for (std::size_t row = 0; row < columns[k].size(); ++row)
        columns[later][row] -= shares[k][later] * columns[k][row];
    }
  }
  Column weights(unknowns);
  for (std::size_t k = unknowns; k-- > 0;) {
    weights[k] = shares[k][unknowns];
    for (std::size_t later = k + 1; later < unknowns; ++later) weights[k] -= shares[k][later] * weights[later];
  }
  return weights;
}

}  // namespace octomd
