#pragma once

#include <random>

#include "base/box.h"

namespace octomd::testing {

/// Seeded draws for tests.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double uniform(double low, double high);
  Vec3 in_cube(double half_edge);
  Vec3 in_box(const Box& box);

 private:
  std::mt19937 engine_;
};

}  // namespace octomd::testing
