#include "forces/formula/formula_term.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "base/error.h"
#include "engine/evaluator.h"
#include "model/prepare.h"
#include "testing/every_device.h"
#include "testing/random.h"

namespace octomd {
namespace {

using Points = std::vector<Vec3>;
using Energy = std::function<double(const Points&, const Box&)>;

constexpr Box skewed_box{{{3, 0, 0}, {1, 3, 0}, {-1, 1, 3}}};
constexpr int particle_count = 40;

int add(Formula& formula, const char* operation, std::array<int, 3> operands = {}, double value = 0) {
  formula.nodes.push_back(formula_node(operation, operands, value));
  return static_cast<int>(formula.nodes.size()) - 1;
}

/// The forces and the virial must be the derivatives of the energy by the positions and by a strain.
void expect_energy(Device& device, const Formula& formula, const Energy& energy) {
  testing::Random random(1);
  State state{.box = skewed_box};
  Points points;
  for (int k = 0; k < particle_count; ++k) {
    state.positions.push_back(narrow(random.in_cube(3)));
    points.push_back(widen(state.positions.back()));
  }
  const std::vector<double> masses(particle_count, 1);
  Topology topology({masses}, {}, {});
  topology.add_formula(formula);
  RunParams params{.nonbonded = {.coulomb = CoulombKind::cutoff}, .formula_globals = {0, 0.7}};
  const System system = prepare(topology, {}, params, state);
  Evaluator evaluator(device, system, params, state);
  const std::vector<double> record = evaluator.evaluate();
  EXPECT_NEAR(evaluator.domain().ledger.potential(record), energy(points, skewed_box), 1e-3);

  constexpr double step = 1e-6;
  const auto slope = [&](const std::function<void(Points&, Box&, double)>& move) {
    Points ahead = points, behind = points;
    Box wider = skewed_box, narrower = skewed_box;
    move(ahead, wider, step);
    move(behind, narrower, -step);
    return (energy(ahead, wider) - energy(behind, narrower)) / (2 * step);
  };
  const std::vector<Vec3f> forces = evaluator.domain().read_forces();
  for (int k = 0; k < 3 * particle_count; ++k) {
    EXPECT_NEAR(forces[k / 3][k % 3], -slope([&](Points& r, Box&, double by) { r[k / 3][k % 3] += by; }), 1e-3) << k;
  }
  for (const auto& axes : {std::pair{0, 0}, {1, 1}, {2, 2}, {2, 0}}) {
    const double by_strain = slope([&](Points& r, Box& box, double by) {
      for (Vec3& point : r) point[axes.second] += by * point[axes.first];
      for (Vec3& side : box) side[axes.second] += by * side[axes.first];
    });
    EXPECT_NEAR(Ledger::virial(record)[axes.first][axes.second], by_strain / 2, 2e-3);
  }
}

TEST_P(EveryDevice, EachOperationOfAFormulaHasItsValueAndSlope) {
  Formula f{.table = {5, 6, 7}, .parameters_each = 1, .atoms_each = 2};
  for (int k = 0; k < particle_count - 1; ++k) {
    f.atoms.insert(f.atoms.end(), {k, k + 1});
    f.parameters.push_back(static_cast<float>(k % 3));
  }
  std::array<int, 3> d{};
  for (int axis = 0; axis < 3; ++axis)
    d[axis] = add(f, "subtract", {add(f, "input", {}, axis), add(f, "input", {}, 3 + axis)});
  const int x = add(f, "image-x", d), y = add(f, "image-y", d), z = add(f, "image-z", d);
  const int u = add(f, "divide", {x, add(f, "constant", {}, 2)}), v = add(f, "exp", {y});
  int sum =
      add(f, "multiply", {add(f, "lookup", {add(f, "parameter")}), add(f, "multiply", {z, add(f, "global", {}, 1)})});
  for (const char* name : {"sin", "cos", "asin", "acos", "tanh", "erf", "erfc", "floor"}) {
    sum = add(f, "add", {sum, add(f, "multiply", {z, add(f, name, {u})})});
  }
  sum = add(f, "add", {sum, add(f, "atan2", {x, v})});
  sum = add(f, "add", {sum, add(f, "power", {v, u})});
  const int root = add(f, "sqrt", {add(f, "log", {v})});  // It is no number where it is not selected.
  add(f, "add",
      {sum, add(f, "select", {add(f, "step", {add(f, "subtract", {y, add(f, "constant", {}, 0.1)})}), root, x})});

  expect_energy(device(), f, [](const Points& r, const Box& box) {
    double total = 0;
    for (int k = 0; k < particle_count - 1; ++k) {
      const Vec3 a = nearest_image(box, r[k] - r[k + 1]);
      const double h = a.x / 2;
      total += (5 + k % 3) * a.z * 0.7 + std::atan2(a.x, std::exp(a.y)) + std::exp(a.y * h) +
               (a.y >= 0.1 ? std::sqrt(a.y) : a.x);
      total += a.z * (std::sin(h) + std::cos(h) + std::asin(h) + std::acos(h) + std::tanh(h) + std::erf(h) +
                      std::erfc(h) + std::floor(h));
    }
    return total;
  });
}

TEST_P(EveryDevice, APairFormulaCountsEachPairOfOverlappingListsOnce) {
  Formula f{.parameters_each = 1, .cutoff = 1.4};
  for (int k = 0; k < particle_count; ++k) {
    f.parameters.push_back(static_cast<float>(k) / 64);
    if (k < 25) f.first_atoms.push_back(k);
    if (k >= 15) f.second_atoms.push_back(k);
    if (k >= 20) f.exclusions.insert(f.exclusions.end(), {k, k - 20});
  }
  add(f, "multiply",
      {add(f, "cos", {add(f, "input")}), add(f, "add", {add(f, "parameter", {}, 0), add(f, "parameter", {}, 1)})});
  expect_energy(device(), f, [](const Points& r, const Box& box) {
    double total = 0;
    for (int i = 0; i < 25; ++i) {
      for (int j = std::max(i + 1, 15); j < particle_count; ++j) {
        const double distance = length(nearest_image(box, r[i] - r[j]));
        if (distance < 1.4 && j != i + 20) total += std::cos(distance) * (i + j) / 64;
      }
    }
    return total;
  });
}

TEST(Formula, ABadNodeIsNamed) {
  const auto message = [](const char* operation, int operand, double value) -> std::string {
    try {
      Formula formula{.atoms = {0}, .atoms_each = 1};
      add(formula, operation, {operand}, value);
      check_formula(formula, 1);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  using ::testing::HasSubstr;
  EXPECT_EQ(message("input", 0, 2), "");
  EXPECT_THAT(message("input", 0, 3), HasSubstr("node 0 is input 3, but there are 3"));
  EXPECT_THAT(message("parameter", 0, 0), HasSubstr("there are 0"));
  EXPECT_THAT(message("sqrt", 0, 0), HasSubstr("no earlier node"));
  EXPECT_THAT(message("root", 0, 0), HasSubstr("'root' is no operation"));
}

}  // namespace
}  // namespace octomd
