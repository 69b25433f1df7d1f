// The soft-core forces on a CPU. A lane is a pair.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/free_energy/soft_forces_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "forces/free_energy/soft_forces_cpu.h"

// This comes after the host's dialect, whose macros it replaces.
#include "physics/pack_dialect.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

#include "physics/pack_potential.inc"
#include "physics/soft_core.inc"

using alchemy::Pair;

/// Lanes past the end repeat the last pair.
template <typename Value>
INLINE Pack by_lane(std::span<const Pair> pairs, Value value_of) {
  std::array<float, pack_lanes> values;
  for (std::size_t lane = 0; lane < pack_lanes; ++lane)
    values[lane] = static_cast<float>(value_of(pairs[std::min(lane, pairs.size() - 1)]));
  return {hn::LoadU(floats, values.data()), hn::LoadU(floats, values.data() + lanes)};
}

INLINE PairState states_of(std::span<const Pair> pairs, exact::PairState Pair::*state) {
  return {by_lane(pairs, [state](const Pair& pair) { return (pair.*state).c6; }),
          by_lane(pairs, [state](const Pair& pair) { return (pair.*state).c12; }),
          by_lane(pairs, [state](const Pair& pair) { return (pair.*state).qq; }),
          by_lane(pairs, [state](const Pair& pair) { return (pair.*state).mesh_c6; })};
}

void find_forces(const alchemy::PairSettings& settings, alchemy::Lambdas lambdas, std::span<Pair> pairs) {
  const PairPotential potential = in_all_lanes(settings.potential);
  const auto& [coulomb_cutoff, lj_cutoff, longest_edge, coulomb_constant, ewald, lj_mesh] = settings.limits;
  const PairLimits limits{REAL(coulomb_cutoff),   REAL(lj_cutoff), REAL(longest_edge),
                          REAL(coulomb_constant), ewald,           lj_mesh};
  const auto& [gapsys, power, lj, coulomb, fallback_sigma6, least_sigma6] = settings.shape;
  const SoftCoreShape shape{gapsys, power, REAL(lj), REAL(coulomb), REAL(fallback_sigma6), REAL(least_sigma6)};
  for (std::size_t first = 0; first < pairs.size(); first += pack_lanes) {
    const std::span<Pair> some = pairs.subspan(first, std::min<std::size_t>(pack_lanes, pairs.size() - first));
    const Pack r2 = by_lane(some, [](const Pair& pair) { return dot(pair.near.apart, pair.near.apart); });
    const SoftPair terms = soft_pair(&potential, limits, shape, states_of(some, &Pair::a), states_of(some, &Pair::b),
                                     r2, REAL(lambdas.coulomb), REAL(lambdas.lj));
    const Pack force = terms.coulomb.force + terms.lj.force;
    std::array<float, pack_lanes> forces;
    hn::StoreU(force.a, floats, forces.data());
    hn::StoreU(force.b, floats, forces.data() + lanes);
    for (int lane = 0; Pair & pair : some) pair.force = forces[lane++];
  }
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void octomd::alchemy::find_soft_forces(const PairSettings& settings, Lambdas lambdas, std::span<Pair> pairs) {
  if (!pairs.empty()) OCTOMD_BEST_TARGET(find_forces)(settings, lambdas, pairs);
}
#endif
