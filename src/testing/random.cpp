#include "testing/random.h"

namespace octomd::testing {

double Random::uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }

Vec3 Random::in_cube(double half_edge) {
  return {uniform(-half_edge, half_edge), uniform(-half_edge, half_edge), uniform(-half_edge, half_edge)};
}

Vec3 Random::in_box(const Box& box) { return box[0] * uniform(0, 1) + box[1] * uniform(0, 1) + box[2] * uniform(0, 1); }

}  // namespace octomd::testing
