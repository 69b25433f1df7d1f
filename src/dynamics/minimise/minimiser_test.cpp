#include "dynamics/minimise/minimiser.h"

#include <cmath>

#include "testing/every_device.h"

namespace octomd {
namespace {

using Method = Minimisation::Method;

/// Four Lennard-Jones atoms, whose minimum is a tetrahedron with an energy of -6.
class Cluster : public EveryDevice {
 protected:
  static constexpr double sigma = 0.3;

  Cluster() {
    system.molecule_types.emplace_back().atoms.resize(4, {.a = {12, 0, 0}});
    system.blocks = {{.type = 0, .count = 1}};
  }

  /// The forces come from the host, so that only the minimiser is under test.
  std::vector<double> evaluate() {
    const auto x = domain->read_positions();
    std::vector<Float4> forces;
    std::vector<double> record(domain->ledger.size());
    for (const Vec3f& own : x) {
      Vec3 force;
      for (const Vec3f& other : x) {
        if (&own == &other) continue;
        const Vec3 d = widen(own) - widen(other);
        const double s6 = std::pow(sigma / length(d), 6);
        record[domain->ledger.entry(EnergyTerm::lj)] += 2 * (s6 * s6 - s6);
        force += d * (24 * (2 * s6 * s6 - s6) / dot(d, d));
      }
      forces.push_back({narrow(force).x, narrow(force).y, narrow(force).z, 0});
    }
    device().write(domain->forces, forces);
    return record;
  }

  /// Goes on until no step helps.
  void minimise(Method method) {
    const Minimisation settings{.method = method};
    params.method = settings;
    domain = std::make_unique<Domain>(device(), system);
    domain->set_box({{{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}});
    domain->set_positions(start);
    domain->ledger.entry(EnergyTerm::lj);
    Landscape landscape(*domain, system, params, [this] { return evaluate(); });
    landscape.start();
    const auto minimiser = make_minimiser(landscape, settings);
    for (steps = 0; minimiser->step() != StepOutcome::stuck; ++steps) ASSERT_LT(steps, 3000);
    best = landscape.base();
    result = landscape.base_positions();
  }

  System system;
  RunParams params;
  std::vector<Vec3f> start{{1, 1, 1}, {1.4F, 1, 1}, {1.2F, 1.3F, 1}, {1.1F, 1.1F, 1.35F}};
  std::unique_ptr<Domain> domain;
  int steps = 0;
  Evaluation best;
  std::vector<Vec3f> result;
};
RUN_ON_EVERY_DEVICE(Cluster);

TEST_P(Cluster, EachMethodReachesTheMinimumFromAClash) {
  start[3] = start[0] + Vec3f{0.004F, 0.004F, 0.008F};
  for (const Method method : {Method::steepest_descent, Method::conjugate_gradient, Method::low_memory_bfgs}) {
    minimise(method);
    EXPECT_NEAR(best.potential, -6, 1e-6);
    EXPECT_LT(best.max_force(), 0.02);
  }
}

TEST_P(Cluster, FrozenAxesStayAsTheyAre) {
  system.group_sets[static_cast<int>(GroupKind::freeze)] = {{"fixed", "flat", "rest"}, {0, 0, 1, 2}};
  params.frozen_axes = {{true, true, true}, {false, false, true}, {false, false, false}};
  start[2].z = 1.05F;
  minimise(Method::conjugate_gradient);
  EXPECT_EQ(result[0], start[0]);
  EXPECT_EQ(result[1], start[1]);
  EXPECT_EQ(result[2].z, start[2].z);
  EXPECT_NEAR(best.potential, -5 + 4 * (std::pow(sigma / 0.4, 12) - std::pow(sigma / 0.4, 6)), 1e-5);
  EXPECT_LT(best.max_force(), 0.02);
}

TEST_P(Cluster, AConstraintHoldsAndItsForceDoesNotCount) {
  system.interaction_params = {{{0.38}, {0.38}}};
  system.molecule_types[0].interactions = {{InteractionKind::constraint, 0, {0, 1, -1, -1, -1}}};
  for (const Method method : {Method::steepest_descent, Method::conjugate_gradient, Method::low_memory_bfgs}) {
    minimise(method);
    EXPECT_NEAR(length(result[0] - result[1]), 0.38, 1e-5);
    EXPECT_NEAR(best.potential, -5 + 4 * (std::pow(sigma / 0.38, 12) - std::pow(sigma / 0.38, 6)), 1e-4);
    EXPECT_LT(best.max_force(), 0.2);
  }
}

}  // namespace
}  // namespace octomd
