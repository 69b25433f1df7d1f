// Kinds of fault that other engines have had, and what holds for any force field. docs/validation.md has the list.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "base/units.h"
#include "engine/descent.h"
#include "formats/xdr_reader.h"
#include "testing/dynamics_rig.h"
#include "testing/every_device.h"
#include "testing/fluids.h"
#include "testing/recorded.h"
#include "testing/runs.h"

namespace octomd {
namespace {

using testing::entry;
using testing::evaluate;

/// 1/r^n with the modifier.
double modified_power(int n, double r, const NonbondedParams& params) {
  const double end = params.lj_cutoff;
  const double start = params.lj_switch;
  const double width = end - start;
  if (r >= end) return 0;
  if (params.lj_modifier == LjModifier::none) return std::pow(r, -n);
  if (params.lj_modifier == LjModifier::potential_shift) return std::pow(r, -n) - std::pow(end, -n);
  if (params.lj_modifier == LjModifier::potential_switch) {
    const double t = std::max(r - start, 0.0) / width;
    return std::pow(r, -n) * (1 - 10 * std::pow(t, 3) + 15 * std::pow(t, 4) - 6 * std::pow(t, 5));
  }
  // A cubic and a quartic term cancel the first two derivatives at the cut-off.
  const double first = -n * std::pow(end, -n - 1) * width;
  const double second = n * (n + 1) * std::pow(end, -n - 2) * width * width;
  const auto switched = [&](double x) {
    const double t = std::max(x - start, 0.0) / width;
    return std::pow(x, -n) + (second / 3 - first) * std::pow(t, 3) + (first / 2 - second / 4) * std::pow(t, 4);
  };
  return switched(r) - switched(end);
}

TEST_P(EveryDevice, TwoAtomsFeelTheAnalyticForceOfEachModifier) {
  constexpr double charge = 0.05;
  constexpr double cutoff = 1.2;
  constexpr double product = units::coulomb * charge * charge;
  TprFile input = testing::make_fluid({.sigma = 0.32});
  Atom& atom = input.system.molecule_types[0].atoms[0];
  atom.a.charge = atom.b.charge = charge;
  const LennardJones lj = input.system.lj(0, 0);
  NonbondedParams& params = input.params.nonbonded;
  params = {.coulomb = CoulombKind::reaction_field, .coulomb_cutoff = cutoff, .lj_cutoff = 1, .lj_switch = 0.8};
  const auto lj_energy = [&](double r) {
    return lj.c12 * modified_power(12, r, params) - lj.c6 * modified_power(6, r, params);
  };

  using enum LjModifier;
  for (const LjModifier modifier : {none, potential_shift, force_switch, potential_switch}) {
    params.lj_modifier = modifier;
    for (int k = 0; k < 34; ++k) {
      auto& x = input.state.positions;
      x[1] = x[0] + narrow(Vec3{2, 3, 6} * ((0.305 + 0.03 * k) / 7));
      const Vec3 apart = widen(x[1]) - widen(x[0]);
      const double r = length(apart);
      SCOPED_TRACE(::testing::Message() << "modifier " << static_cast<int>(modifier) << " at " << r);
      const double lj_force = (lj_energy(r - 1e-6) - lj_energy(r + 1e-6)) / 2e-6;
      const double force = lj_force + (r < cutoff ? product * (1 / (r * r) - r / std::pow(cutoff, 3)) : 0);
      const double pair = r < cutoff ? 1 / r + r * r / (2 * std::pow(cutoff, 3)) - 1.5 / cutoff : 0;

      const Frame frame = evaluate(device(), input);
      EXPECT_LT(length(widen(frame.forces[1]) - apart * (force / r)), 1e-5 * (std::abs(lj_force) + product / (r * r)));
      EXPECT_NEAR(entry(frame, "LJ (SR)"), lj_energy(r), 1e-5 * lj.c6 / std::pow(r, 6));
      EXPECT_NEAR(entry(frame, "Coulomb (SR)"), product * (pair - 1.5 / cutoff), 1e-6);
    }
  }
}

TEST_P(EveryDevice, AnIonInABoxHasTheEnergyOfAWignerLattice) {
  constexpr double side = 2.5;
  constexpr double madelung = 2.837297479;
  TprFile input = testing::make_fluid({.cells = {1, 1, 1}, .box = {side, side, side}});
  Atom& atom = input.system.molecule_types[0].atoms[0];
  atom.a.charge = atom.b.charge = 1;
  input.params.nonbonded = {.coulomb_cutoff = 1.2, .lj_cutoff = 1};
  input.params.pme = {.grid = {32, 32, 32}, .order = 6};
  // The background's share is 2.1 kJ/mol.
  constexpr double energy = -units::coulomb * madelung / (2 * side);
  const Frame frame = evaluate(device(), input);
  EXPECT_NEAR(entry(frame, "Potential"), energy, 5e-3);
  // The energy goes as 1/L, and so does the background's.
  EXPECT_NEAR(entry(frame, "Virial") / 3, -energy / 6, 2e-2);
}

TEST_P(EveryDevice, RingsAndAllBondsAreConstrainedAsWellAsInGromacs) {
  for (const auto& [name, theirs] : testing::recorded_energies("constraints")) {
    TprFile input = read_tpr("tests/data/" + name + ".tpr");
    const int steps = static_cast<int>(input.params.step_count) + 1;
    double sum = 0;
    for (const Frame& frame : testing::run(device(), input, steps, testing::Recorder(1, {.energies = true}))) {
      sum += entry(frame, "Constr. rmsd");
    }
    // Both are the error of the same series, and differ by rounding.
    EXPECT_LT(sum / steps, 1.02 * theirs) << name;
  }
}

TEST_P(EveryDevice, AConstrainedStepGivesTheSameAThousandTimes) {
  testing::DynamicsRig rig;
  rig.add_triangles(100);
  rig.add_chain(300);
  rig.state.velocities = rig.random_vectors(1);
  rig.start(device());
  const Domain& domain = rig.domain();
  const auto positions = device().read(domain.positions);
  const auto velocities = device().read(domain.velocities);
  std::vector<Vec3f> first;
  for (int repeat = 0; repeat < 1000; ++repeat) {
    device().write(domain.positions, positions);
    device().write(domain.velocities, velocities);
    rig.run(1);
    if (repeat == 0) first = domain.read_velocities();
    ASSERT_LT(testing::relative_error(domain.read_velocities(), first), 1e-7) << repeat;
  }
}

TEST_P(EveryDevice, EnergyGroupsDoNotChangeTheTotalOfAFreeEnergyRun) {
  TprFile input = read_tpr("tests/data/water.tpr");
  System& system = input.system;
  MoleculeType solute = system.molecule_types[0];
  for (Atom& atom : solute.atoms) atom.b = {atom.a.mass, 0, solute.atoms[1].a.lj_type};
  system.molecule_types = {solute, MoleculeType(system.molecule_types[0])};
  system.blocks = {{0, 1}, {1, 215}};
  input.params.free_energy = {.initial_state = 0, .soft_core = {.alpha = 0.5}};
  input.params.free_energy->lambdas.fill({0.5});
  const Frame whole = evaluate(device(), input);

  Groups& groups = system.group_sets[static_cast<int>(GroupKind::energy)];
  groups = {{"A", "B"}, {0, 0, 0}};
  groups.of_atom.resize(system.atom_count(), 1);
  const Frame split = evaluate(device(), input);
  EXPECT_NEAR(entry(split, "Potential"), entry(whole, "Potential"), 0.05);
  EXPECT_LT(testing::relative_error(split.forces, whole.forces), 1e-5);
  for (const auto& [part, total] : {std::pair<std::string, std::string>{"LJ", "LJ (SR)"}, {"Coul", "Coulomb (SR)"}}) {
    const double sum = entry(split, part + "-SR:A-A") + entry(split, part + "-SR:A-B") + entry(split, part + "-SR:B-B");
    EXPECT_NEAR(sum, entry(whole, total), 0.05) << part;
  }
}

TEST_P(EveryDevice, SteepestDescentConvergesFromAClashOfOxygens) {
  TprFile input = read_tpr("tests/data/water.tpr");
  input.params.method = Minimisation{.force_tolerance = 1000};
  auto& x = input.state.positions;
  const Vec3f move = x[0] - x[3] + Vec3f{0.02F, 0, 0};
  for (const int atom : {3, 4, 5}) x[atom] += move;
  Descent descent(device(), input.system, input.params, input.state);
  descent.start(input.state);
  for (int step = 0; step < 1000 && !descent.has_converged(); ++step) descent.step();
  EXPECT_TRUE(descent.has_converged());
  EXPECT_LT(descent.progress().potential, -9000);
}

TEST_P(EveryDevice, ExcludedAtomsAtOnePointFeelTheForcesOfTheLimit) {
  TprFile input = read_tpr("tests/data/water.tpr");
  auto& x = input.state.positions;
  x[2] = x[1] + Vec3f{1e-5F, 0, 0};
  const Frame near = evaluate(device(), input);
  x[2] = x[1];
  const Frame at = evaluate(device(), input);
  EXPECT_LT(testing::relative_error(at.forces, near.forces), 1e-4);
  EXPECT_NEAR(entry(at, "Potential"), entry(near, "Potential"), 0.1);
}

TEST_P(EveryDevice, AnInputOf2019GivesTheSameEnergyAndGetsAPressureTolerance) {
  const TprFile old = read_tpr("tests/data/water_2019.tpr");
  const TprFile recent = read_tpr("tests/data/water.tpr");
  EXPECT_NEAR(entry(evaluate(device(), old), "Potential"), entry(evaluate(device(), recent), "Potential"), 0.05);
  EXPECT_EQ(old.params.pair_list.pressure_tolerance, 0.5);
}

TEST_P(EveryDevice, StepsCountOnPast32Bits) {
  TprFile early = read_tpr("tests/data/water.tpr");
  early.params.thermostat.kind = ThermostatKind::none;
  early.params.com_removal = ComRemoval::none;
  const TprFile start = early;
  testing::run(device(), early, 20);
  for (const int bits : {31, 32}) {
    TprFile late = start;
    late.params.first_step = late.state.step = (std::int64_t{1} << bits) - 10;
    const std::vector<Frame> frames = testing::run(device(), late, 20, testing::Recorder(1));
    ASSERT_EQ(frames.size(), 20U);
    EXPECT_EQ(frames.back().place.step, (std::int64_t{1} << bits) + 9);
    EXPECT_LT(testing::relative_error(late.state.velocities, early.state.velocities), 1e-3);
  }
}

/// The peptide in water, with all its terms.
class Invariance : public EveryDevice {
 protected:
  void expect_the_same(const Frame& changed) const {
    EXPECT_LT(testing::relative_error(changed.forces, original.forces), 1e-4);
    EXPECT_NEAR(entry(changed, "Potential") / entry(original, "Potential"), 1, 1e-5);
    EXPECT_NEAR(entry(changed, "Virial") / entry(original, "Virial"), 1, 1e-4);
  }

  TprFile input = read_tpr("examples/demo.tpr");
  const Frame original = evaluate(device(), input);
  testing::Random random{3};
};
RUN_ON_EVERY_DEVICE(Invariance);

TEST_P(Invariance, ForcesAreTheGradientOfTheEnergy) {
  for (int direction = 0; direction < 5; ++direction) {
    TprFile ahead = input;
    TprFile behind = input;
    double work = 0;
    for (std::size_t atom = 0; atom < original.forces.size(); ++atom) {
      const Vec3f move = narrow(random.in_cube(1e-3));
      const Vec3f span = (ahead.state.positions[atom] += move) - (behind.state.positions[atom] -= move);
      work += dot(original.forces[atom], span);
    }
    // The work is about 50 kJ/mol.
    EXPECT_NEAR(entry(evaluate(device(), behind), "Potential") - entry(evaluate(device(), ahead), "Potential"), work,
                0.1);
  }
}

// Any other distance would change the mesh's error.
TEST_P(Invariance, UnderTranslationByWholeCellsOfTheMesh) {
  for (int axis = 0; axis < 3; ++axis) {
    const double cells = std::round(random.uniform(-20, 20));
    for (Vec3f& x : input.state.positions) x += narrow(input.state.box[axis] * (cells / input.params.pme.grid[axis]));
    expect_the_same(evaluate(device(), input));
  }
}

TEST_P(Invariance, UnderWrappingOfEachAtom) {
  for (Vec3f& x : input.state.positions) {
    for (const Vec3& side : input.state.box) x = narrow(widen(x) + side * std::round(random.uniform(-2, 2)));
  }
  expect_the_same(evaluate(device(), input));
}

TEST_P(Invariance, UnderReorderingOfTheAtoms) {
  const System& system = input.system;
  std::vector<int> place(system.atom_count());
  std::iota(place.begin(), place.end(), 0);
  std::shuffle(place.begin(), place.end(), std::mt19937(4));

  TprFile shuffled = input;
  MoleculeType all{.atoms = std::vector<Atom>(place.size()), .exclusions = std::vector<std::vector<int>>(place.size())};
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (int k = 0; k < std::ssize(type.atoms); ++k) {
      const int to = place[first + k];
      all.atoms[to] = type.atoms[k];
      shuffled.state.positions[to] = input.state.positions[first + k];
      for (const int other : type.exclusions[k]) all.exclusions[to].push_back(place[first + other]);
      std::ranges::sort(all.exclusions[to]);
    }
  });
  system.for_each_interaction([&](Interaction interaction) {
    for (int& atom : interaction.atoms) atom = atom < 0 ? atom : place[atom];
    all.interactions.push_back(interaction);
  });
  shuffled.system.molecule_types = {all};
  shuffled.system.blocks = {{0, 1}};

  Frame frame = evaluate(device(), shuffled);
  const std::vector<Vec3f> forces = frame.forces;
  for (std::size_t atom = 0; atom < place.size(); ++atom) frame.forces[atom] = forces[place[atom]];
  expect_the_same(frame);
}

}  // namespace
}  // namespace octomd
