#include "dynamics/minimise/curvature.h"

#include <algorithm>
#include <ranges>

namespace octomd {
namespace {

constexpr int most_corrections = 100;
constexpr int parts_of_a_product = 16;

}  // namespace

Curvature::Curvature(Landscape& landscape, int length)
    : landscape_(&landscape),
      device_(&landscape.device()),
      count_(2 * std::clamp(length, 1, most_corrections) + 1),
      atom_count_(static_cast<int>(landscape.heading().size())),
      products_(static_cast<std::size_t>(count_) * count_),
      vectors_(device_->allocate<Float4>(static_cast<std::size_t>(count_) * atom_count_)),
      orders_(device_->allocate<double>(count_)),
      parts_(device_->allocate<double>(std::size_t{3} * count_ * parts_of_a_product)) {
  note_step(0, 0);
}

Kernel& Curvature::kernel(const char* name) const {
  return device_->kernel({.file = "dynamics/minimise/curvature.kernel",
                          .name = name,
                          .group_size = device_->properties().group_size(128)});
}

void Curvature::note_step(int pair, double scale) {
  std::vector<double> orders{static_cast<double>(pair), scale};
  orders.resize(count_);
  device_->write(orders_, orders);
  noting_.run(*device_, [&](Plan& plan) {
    plan.launch_items(kernel("note_step"), atom_count_, reads(landscape_->heading()), reads(landscape_->forces()),
                      reads(landscape_->constraints().tags()), reads(orders_), count_, atom_count_, writes(vectors_));
    plan.launch(kernel("multiply_vectors"), static_cast<int>(parts_.size()), reads(vectors_), reads(orders_), count_,
                atom_count_, parts_of_a_product, writes(parts_));
  });
  const std::vector<double> parts = device_->read(parts_);
  auto part = parts.begin();
  for (const int fresh : {2 * pair, 2 * pair + 1, force()}) {
    for (int other = 0; other < count_; ++other) {
      double total = 0;
      for (int k = 0; k < parts_of_a_product; ++k) total += *part++;
      products_[fresh * count_ + other] = products_[other * count_ + fresh] = total;
    }
  }
}

std::vector<double> Curvature::heading_weights(double& scale) const {
  std::vector<double> weights(count_), overlaps(count_);
  weights[force()] = 1;
  const auto along = [&](int vector, int pair) {
    double total = 0;
    for (int other = 0; other < count_; ++other) total += weights[other] * product(vector, other);
    return total / product(2 * pair, 2 * pair + 1);
  };
  for (const int pair : pairs_) weights[2 * pair + 1] -= overlaps[pair] = along(2 * pair, pair);
  const int change = pairs_.empty() ? 0 : 2 * pairs_.front() + 1;
  scale = pairs_.empty() ? 0 : product(change - 1, change) / product(change, change);
  for (const int pair : std::views::reverse(pairs_)) {
    weights[2 * pair] += overlaps[pair] / scale - along(2 * pair + 1, pair);
  }
  return weights;
}

double Curvature::learn(double scale) {
  const int length = count_ / 2, pair = pairs_.empty() ? 0 : (pairs_.front() + 1) % length;
  std::erase(pairs_, pair);
  note_step(pair, scale);
  // Where the landscape curves downwards, a step says nothing about a minimum.
  if (product(2 * pair, 2 * pair + 1) > 0) pairs_.push_front(pair);
  std::vector<double> weights = heading_weights(scale);
  weights[force()] -= 1;
  device_->write(orders_, weights);
  combining_.run(*device_, [&](Plan& plan) {
    plan.launch_items(kernel("combine_vectors"), atom_count_, reads(vectors_), reads(orders_), count_, atom_count_,
                      writes(landscape_->heading()));
  });
  return scale;
}

}  // namespace octomd
