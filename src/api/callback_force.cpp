#include "api/callback_force.h"

#include <algorithm>

#include "base/text.h"

namespace octomd {

HostForce::Result CallbackForce::compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions,
                                         std::span<Vec3f> forces) {
  if (known_step_ == step) {
    std::ranges::copy(known_forces_, forces.begin());
    return known_result_;
  }
  octomd_force_call call{.step = step, .box = &box[0].x, .positions = &positions[0].x, .forces = &forces[0].x};
  if (const int status = function_(&call, user_data_); status != 0) {
    throw CallbackFailure(text("a force's callback returned {} at step {}", status, step));
  }
  known_step_ = step;
  known_forces_.assign(forces.begin(), forces.end());
  known_result_.energy = call.energy;
  for (int k = 0; k < 9; ++k) known_result_.virial[k / 3][k % 3] = call.virial[k];
  return known_result_;
}

}  // namespace octomd
