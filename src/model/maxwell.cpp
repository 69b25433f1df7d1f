#include "model/maxwell.h"

#include <cmath>
#include <random>

#include "base/units.h"
#include "model/perturbation.h"

namespace octomd {

std::vector<Vec3f> maxwell_velocities(const System& system, const RunParams& params, double temperature,
                                      std::uint64_t seed) {
  const double lambda = at_initial_lambda(params, LambdaKind::mass, 0, 1);
  std::vector<Vec3f> velocities(system.atom_count());
  const auto for_each_free_axis = [&](auto visit) {
    system.for_each_atom([&](const Atom& atom, AtomId id) {
      for (int axis = 0; axis < 3 && !atom.is_virtual_site; ++axis) {
        const bool is_frozen =
            !params.frozen_axes.empty() && params.frozen_axes[system.groups(GroupKind::freeze).of(id)][axis];
        if (!is_frozen) visit(velocities[id][axis], std::lerp(atom.a.mass, atom.b.mass, lambda), axis);
      }
    });
  };

  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  Vec3 momentum, total_mass;
  for_each_free_axis([&](float& velocity, double mass, int axis) {
    velocity = static_cast<float>(normal(engine) * std::sqrt(units::boltzmann * temperature / mass));
    momentum[axis] += mass * velocity;
    total_mass[axis] += mass;
  });
  if (params.com_removal == ComRemoval::none) return velocities;
  for_each_free_axis([&](float& velocity, double /*mass*/, int axis) {
    velocity -= static_cast<float>(momentum[axis] / total_mass[axis]);
  });
  return velocities;
}

}  // namespace octomd
