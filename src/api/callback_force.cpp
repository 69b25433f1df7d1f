#include "api/callback_force.h"

#include "base/error.h"
#include "base/text.h"
#include "run/job.h"

namespace octomd {

CallbackForce::CallbackForce(const System& system, std::span<const AtomId> atoms, octomd_force function,
                             void* user_data, bool is_on_device)
    : atoms_(atoms.begin(), atoms.end()), function_(function), user_data_(user_data), is_on_device_(is_on_device) {
  if (atoms.empty()) throw Error(ErrorKind::usage, "a force needs at least one atom");
  const int count = system.atom_count();
  for (const AtomId atom : atoms) {
    if (atom < 0 || atom >= count) throw Error(ErrorKind::usage, text("atom {} is not in 0 to {}", atom, count - 1));
  }
}

HostForce::Result CallbackForce::compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions,
                                         std::span<Vec3f> forces) {
  octomd_force_call call{.step = step,
                         .box = &box[0].x,
                         .positions = reinterpret_cast<const float*>(positions.data()),
                         .forces = reinterpret_cast<float*>(forces.data())};
  if (const int status = function_(&call, user_data_); status != 0) {
    throw CallbackFailure(text("a force's callback returned {} at step {}", status, step));
  }
  if (call.forces == nullptr) throw CallbackFailure(text("a force's callback gave no forces at step {}", step));
  Result result{.energy = call.energy, .device_forces = call.forces};
  for (int k = 0; k < 9; ++k) result.virial[k / 3][k % 3] = call.virial[k];
  return result;
}

}  // namespace octomd
