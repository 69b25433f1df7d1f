#include "forces/nonbonded/nonbonded.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "forces/nonbonded/far_forces.h"
#include "forces/nonbonded/kernel_choice.h"
#include "forces/nonbonded/row_shape.h"
#include "model/check.h"
#include "pairs/ewald_fit.h"
#include "pairs/potential.h"
#include "testing/every_device.h"
#include "testing/random.h"
#include "testing/reference_pairs.h"

namespace octomd {
namespace {

constexpr double cutoff = 0.8;

struct Flavour {
  const char* name;
  NonbondedParams params;
  Splitting splitting = gaussian_splitting(cutoff, 1e-5);
  double far_radius = 0;

  RunParams run_params() const {
    RunParams run{.nonbonded = params};
    run.nonbonded.coulomb_cutoff = cutoff;
    run.nonbonded.lj_cutoff = std::min(cutoff, params.lj_cutoff);
    return run;
  }
};

std::vector<Flavour> flavours() {
  const Splitting polynomial{cutoff, 0, {2.49368842, -10.91475249, 20.1136293, -19.68497956, 10.2659718, -2.27355747}};
  return {
      {"Gaussian, potential shift", {}},
      {"polynomial, force switch", {.lj_switch = 0.6, .lj_modifier = LjModifier::force_switch}, polynomial},
      {"polynomial that ends before LJ", {}, {0.55, 0, polynomial.polynomial}},
      {"reaction field, shorter potential switch",
       {.coulomb = CoulombKind::reaction_field,
        .lj_cutoff = 0.7,
        .lj_switch = 0.5,
        .lj_modifier = LjModifier::potential_switch}},
      {"LJ mesh", {.lj_pme = LjGridRule::geometric}, gaussian_splitting(cutoff, 1e-7)},
  };
}

TEST(PairPotential, ForcesAreTheSlopesOfEnergiesThatEndAtZero) {
  for (const Flavour& flavour : flavours()) {
    SCOPED_TRACE(flavour.name);
    const RunParams params = flavour.run_params();
    const exact::PairPotential p = make_pair_potential(params, flavour.splitting);
    const auto coulomb = [&](double r) { return exact::cut_coulomb(&p, r * r, 1 / r, 1); };
    const auto lj = [&](double r) {
      const exact::PairTerm plain = exact::cut_lennard_jones(&p, r * r, 1 / r, 6 * 3e-3, 12 * 3e-6);
      const exact::PairTerm mesh = exact::lj_mesh_correction(&p, r * r, 1);
      return exact::PairTerm{plain.energy + 2e-3 * mesh.energy, plain.force + 2e-3 * mesh.force};
    };
    constexpr double h = 1e-6;
    for (int k = 0; k < 50; ++k) {
      const double r = 0.2 + 0.01 * k;
      EXPECT_NEAR(coulomb(r).force * r, (coulomb(r - h).energy - coulomb(r + h).energy) / (2 * h), 2e-5) << r;
      EXPECT_NEAR(lj(r).force * r, (lj(r - h).energy - lj(r + h).energy) / (2 * h), 1e-6 * (1 + std::abs(lj(r).force)))
          << r;
    }
    EXPECT_NEAR(coulomb(flavour.splitting.cutoff).energy, 0, 1e-7);
    EXPECT_NEAR(lj(params.nonbonded.lj_cutoff).energy, 0, 1e-12);
    if (p.lj_switch != exact::lj_plain) {
      EXPECT_NEAR(lj(params.nonbonded.lj_cutoff).force, 0, 1e-12);
    }
  }
}

TEST(PairPotential, TheGaussianFitIsFarBelowTheSplittingsOwnError) {
  for (const double tolerance : {1e-3, 1e-5, 1e-6, 1e-8}) {
    const Splitting splitting = gaussian_splitting(1.2, tolerance);
    const exact::PairPotential p = make_pair_potential({.nonbonded = {.coulomb_cutoff = 1.2}}, splitting);
    for (int k = 1; k <= 120; ++k) {
      const double r = 0.01 * k;
      EXPECT_NEAR(exact::smooth_coulomb(&p, r * r).force * r, gaussian_force(splitting.beta, r * r) * r,
                  std::clamp(tolerance * 3, 3e-7, 1e-5))
          << tolerance << " at " << r;
    }
  }
}

double relative_rms_error(const std::vector<Vec3f>& got, const std::vector<Vec3>& want) {
  double error = 0;
  double size = 0;
  for (std::size_t atom = 0; atom < want.size(); ++atom) {
    error += dot(widen(got[atom]) - want[atom], widen(got[atom]) - want[atom]);
    size += dot(want[atom], want[atom]);
  }
  return std::sqrt(error / size);
}

constexpr StepKind energy_step{.energy = true, .virial = true};
constexpr StepKind search_step{.search = true, .energy = true, .virial = true};
constexpr ListSettings list_settings{.outer_radius = 1, .inner_radius = 0.86, .prune_interval = 1, .prune_parts = 3};

using Tiles = std::optional<TileShape>;

std::vector<Tiles> rows_and_tiles(const Device& device) { return {std::nullopt, tile_shape(device.properties())}; }

/// One of the pair kernels, with a fresh list.
struct Rig {
  Rig(Device& device, testing::Configuration configuration, const Flavour& its_flavour, Tiles tiles,
      double density = 90)
      : liquid(std::move(configuration)),
        flavour(its_flavour),
        kinds(liquid.system),
        domain(device, liquid.system),
        list(domain, liquid.system, kinds, liquid.state.box, density, cutoff, settings_for(its_flavour, tiles)),
        term(make_nonbonded(domain, liquid.system, flavour.run_params(), flavour.splitting, kinds, list)) {
    domain.set_box(liquid.state.box);
    domain.set_positions(liquid.state.positions);
    list.fit();
  }

  static ListSettings settings_for(const Flavour& flavour, Tiles tiles) {
    ListSettings settings = list_settings;
    settings.tiles = tiles;
    settings.lj_excess = cutoff - flavour.splitting.cutoff;
    settings.far_radius = flavour.far_radius;
    return settings;
  }

  /// Returns the closed ledger.
  std::vector<double> take_step(StepKind kind) {
    const auto records = domain.device().allocate<double>(domain.ledger.size());
    Plan plan;
    domain.clear_forces(plan);
    list.add_tasks(plan, {kind});
    term->add_tasks(plan, {kind}, domain.forces);
    domain.close_ledger(plan, records, 0);
    domain.device().run(std::move(plan));
    return domain.device().read(records);
  }

  /// Moves the atoms in their slots, so that no two close in by more than `distance`.
  void shake(testing::Random& random, double distance) {
    auto positions = domain.device().read(domain.positions);
    for (const int slot : domain.device().read(domain.slot_of_atom)) {
      const Vec3 direction = random.in_cube(1);
      const Vec3f move = narrow(direction * (distance / 2 / length(direction)));
      const Float4 old = positions[slot];
      positions[slot] = {old.x + move.x, old.y + move.y, old.z + move.z, old.w};
    }
    domain.device().write(domain.positions, positions);
    liquid.state.positions = domain.read_positions();
  }

  testing::Configuration liquid;
  Flavour flavour;
  AtomKinds kinds;
  Domain domain;
  PairList list;
  std::unique_ptr<ForceTerm> term;
};

void expect_reference(Rig&& rig, StepKind kind) {
  SCOPED_TRACE(rig.flavour.name);
  SCOPED_TRACE(rig.list.tiles ? "tiles" : "rows");
  auto& [liquid, flavour, kinds, domain, list, term] = rig;
  const std::vector<double> record = rig.take_step(kind);
  const auto want = testing::reference_pairs(liquid, flavour.run_params(), flavour.splitting);
  EXPECT_LT(relative_rms_error(domain.read_forces(), want.forces), 2e-5);
  for (int axis = 0; kind.virial && axis < 3; ++axis) {
    EXPECT_LT(length(Ledger::virial(record)[axis] - want.virial[axis]), 2e-5 * length(want.virial[axis]));
  }
  if (!kind.energy) return;
  EXPECT_NEAR(record[domain.ledger.entry(EnergyTerm::coulomb)], want.coulomb, 1e-5 * std::abs(want.coulomb));
  EXPECT_NEAR(record[domain.ledger.entry(EnergyTerm::lj)], want.lj, 1e-5 * std::abs(want.lj));
  Frame frame;
  term->observe(record, frame.energies);
  if (liquid.system.groups(GroupKind::energy).count() < 2) return;
  EXPECT_NEAR(*frame.energy("Coul-SR:A-B"), want.coulomb_between_groups, 1e-5 * std::abs(want.coulomb));
  EXPECT_NEAR(*frame.energy("LJ-SR:A-B"), want.lj_between_groups, 1e-5 * std::abs(want.lj));
}

testing::Configuration skewed_liquid() {
  return testing::random_liquid({{{2, 0, 0}, {0.7, 2.1, 0}, {-0.9, 0.8, 1.8}}}, 90, 1, 5);
}

TEST_P(EveryDevice, EachFlavourMatchesTheSumOverAllPairs) {
  for (const Tiles& tiles : rows_and_tiles(device())) {
    for (const Flavour& flavour : flavours())
      expect_reference({device(), skewed_liquid(), flavour, tiles}, energy_step);
  }
}

TEST_P(EveryDevice, TypesTooManyForLocalMemoryMatchTheSumOverAllPairs) {
  const testing::Configuration liquid =
      testing::random_liquid({{{2.4, 0, 0}, {0, 2.4, 0}, {0, 0, 2.4}}}, 90, 1, 6, 100);
  ASSERT_GT(AtomKinds(liquid.system).type_count(), 64);
  expect_reference({device(), liquid, flavours()[0], std::nullopt}, energy_step);
}

testing::Configuration without_groups(testing::Configuration liquid) {
  liquid.system.group_sets = {};
  return liquid;
}

TEST_P(EveryDevice, EachKindOfStepMatchesTheSumOverAllPairs) {
  for (const Tiles& tiles : rows_and_tiles(device())) {
    for (const StepKind kind : {StepKind{}, StepKind{.search = true, .virial = true}, energy_step}) {
      expect_reference({device(), without_groups(skewed_liquid()), flavours()[0], tiles}, kind);
    }
  }
}

TEST_P(EveryDevice, RowsWithAShortCoulombCutOffKeepTheirBuffer) {
  testing::Random random(4);
  Rig rig(device(), skewed_liquid(), flavours()[2], std::nullopt);
  ASSERT_GT(rig.list.settings().lj_excess, 0);
  const auto has_tail = [](const RowExtent& extent) { return extent.near_end < extent.end; };
  EXPECT_EQ(std::ranges::any_of(device().read(rig.list.rows.extents), has_tail), device().is_cpu());
  rig.shake(random, list_settings.inner_radius - cutoff);
  expect_reference(std::move(rig), energy_step);
  expect_reference({device(), skewed_liquid(), flavours()[2], std::nullopt}, {});
}

TEST_P(EveryDevice, ForcesInUnitsOfTheCutOffMatchTheSumOverAllPairs) {
  const Flavour switched{"polynomial, potential switch",
                         {.lj_switch = 0.6, .lj_modifier = LjModifier::potential_switch},
                         flavours()[1].splitting};
  expect_reference({device(), without_groups(skewed_liquid()), switched, std::nullopt}, {});
}

TEST_P(EveryDevice, NeitherPaddingNorChargesBeyondTheCutOffExertAForce) {
  const Flavour flavour = flavours()[2];
  constexpr int side = 6;
  const double spacing = flavour.splitting.cutoff + 0.02;
  testing::Configuration lattice;
  const AtomState ion{.mass = 1, .charge = 1};
  lattice.system = {.molecule_types = {{.atoms = {{ion, ion}}, .exclusions = {{}}}},
                    .blocks = {{0, side * side * side}},
                    .lj_type_count = 1,
                    .lj_table = {{}}};
  lattice.state = {.box = {{{side * spacing, 0, 0}, {0, side * spacing, 0}, {0, 0, side * spacing}}}};
  for (int k = 0; k < side * side * side; ++k) {
    const int x = k % side, y = k / side % side, z = k / (side * side);
    lattice.state.positions.push_back(narrow(Vec3{x + 0.5, y + 0.5, z + 0.5} * spacing));
  }
  Rig rig(device(), lattice, flavour, std::nullopt, 1 / std::pow(spacing, 3));
  rig.take_step({});
  const auto has_unmasked_entries = [](const RowExtent& extent) { return extent.lj_end > 0 && extent.end > 32; };
  ASSERT_TRUE(device().is_cpu() || std::ranges::any_of(device().read(rig.list.rows.extents), has_unmasked_entries));
  const float rounding_of_positions = 2e-3F;
  for (const Vec3f& force : rig.domain.read_forces()) ASSERT_LT(length(force), rounding_of_positions);
}

TEST_P(EveryDevice, FarEntriesErrLittleAndOnlyOnStepsWithoutSums) {
  if (!device().is_cpu() && device().properties().subgroup_width < 8) GTEST_SKIP() << "it never has far entries";
  Flavour flavour = flavours()[1];
  flavour.params.lj_switch = 0.66;
  flavour.far_radius = nearest_far_share * cutoff;
  Rig rig(device(), without_groups(skewed_liquid()), flavour, std::nullopt);
  rig.take_step({});
  const auto want = testing::reference_pairs(rig.liquid, flavour.run_params(), flavour.splitting);
  double far_entries = 0, entries = 0, squares = 0;
  for (const RowExtent& extent : device().read(rig.list.rows.extents)) {
    far_entries += extent.end - (device().is_cpu() ? extent.near_end : extent.lj_end);
    entries += extent.end;
  }
  const std::vector<Vec3f> got = rig.domain.read_forces();
  for (std::size_t atom = 0; atom < got.size(); ++atom)
    squares += std::pow(length(widen(got[atom]) - want.forces[atom]), 2);
  EXPECT_GT(far_entries, 0.3 * entries);
  EXPECT_LT(std::sqrt(squares / static_cast<double>(got.size())), 0.1) << "in kJ/mol/nm";
  expect_reference(std::move(rig), energy_step);
  expect_reference({device(), without_groups(skewed_liquid()), flavour, std::nullopt}, {.virial = true});
}

// With unit charges, this constant in the Coulomb potential makes the energy a count of the pairs.
constexpr double mark = 64;
Flavour marking_flavour() { return {"marking", {}, {cutoff, 0, {-mark * cutoff}}}; }

testing::Configuration with_unit_charges(testing::Configuration liquid) {
  for (MoleculeType& type : liquid.system.molecule_types) {
    for (Atom& atom : type.atoms) atom.a.charge = atom.b.charge = 1;
  }
  return without_groups(std::move(liquid));
}

/// What a step computes beyond the pairs within the cut-off, in halves: an atom with itself counts as half a pair.
long surplus_pairs(Rig& rig, StepKind kind) {
  double pairs = 0;
  double inverse_distances = 0;
  testing::for_each_pair_within(rig.liquid, cutoff, [&](const testing::AtomPair& pair) {
    pairs += pair.i == pair.j ? 0.5 : 1;
    if (!pair.excluded) inverse_distances += 1 / length(pair.separation);
  });
  const double energy = rig.take_step(kind)[rig.domain.ledger.entry(EnergyTerm::coulomb)];
  return std::lround(2 * ((energy / coulomb_constant({}) - inverse_distances) / mark - pairs));
}

// `./dev widths` runs the tests named Counted at each width and without each fast path. They share three builds.
TEST_P(EveryDevice, CountedPairsAreExactThroughAListsLife) {
  const double inner_buffer = list_settings.inner_radius - cutoff;
  for (const Tiles& tiles : rows_and_tiles(device())) {
    SCOPED_TRACE(tiles ? "tiles" : "rows");
    testing::Random random(3);
    Rig rig(device(), with_unit_charges(skewed_liquid()), marking_flavour(), tiles);
    EXPECT_EQ(surplus_pairs(rig, energy_step), 0);
    rig.shake(random, 0.1);
    EXPECT_EQ(surplus_pairs(rig, search_step), 0);
    rig.shake(random, inner_buffer);
    EXPECT_EQ(surplus_pairs(rig, energy_step), 0);

    rig.shake(random, list_settings.outer_radius - list_settings.inner_radius);
    StepKind pruning = energy_step;
    for (int age = 1; age < list_settings.prune_parts; ++age) {
      pruning.prune = list_settings.step_at(age).prune;
      EXPECT_LT(surplus_pairs(rig, pruning), 0) << "pruning keeps pairs beyond the inner radius";
    }
    pruning.prune = list_settings.step_at(list_settings.prune_parts).prune;
    EXPECT_EQ(surplus_pairs(rig, pruning), 0);
  }
}

TEST_P(EveryDevice, CountedPairsGiveTheForcesEnergiesAndVirialOfAllPairs) {
  for (const Tiles& tiles : rows_and_tiles(device())) {
    for (const StepKind kind : {energy_step, search_step}) {
      expect_reference({device(), without_groups(skewed_liquid()), marking_flavour(), tiles}, kind);
    }
  }
}

// It is small enough for race detectors.
TEST_P(EveryDevice, CountedPairsAreExactInAThinSlab) {
  const auto slab = testing::random_liquid({{{1.7, 0, 0}, {0, 1.7, 0}, {0, 0, 4}}}, 60, 0.2, 7);
  for (const Tiles& tiles : rows_and_tiles(device())) {
    Rig rig(device(), with_unit_charges(slab), marking_flavour(), tiles, 30);
    EXPECT_EQ(surplus_pairs(rig, search_step), 0) << (tiles ? "tiles" : "rows");
  }
}

TEST_P(EveryDevice, TileListsGrowForManyExclusions) {
  auto liquid = with_unit_charges(testing::random_liquid({{{2.4, 0, 0}, {0, 2.4, 0}, {0, 0, 2.4}}}, 90, 1, 8));
  MoleculeType& whole = liquid.system.molecule_types[0];
  whole.atoms.resize(liquid.state.positions.size(), whole.atoms[0]);
  whole.exclusions.assign(whole.atoms.size(), {});
  liquid.system.blocks = {{0, 1}};
  const int atoms = liquid.system.atom_count();
  for (int i = 0; i < atoms; ++i) {
    for (int j = i % 7; j < atoms; j += 7) {
      if (j != i) whole.exclusions[i].push_back(j);
    }
  }
  Rig rig(device(), liquid, marking_flavour(), tile_shape(device().properties()));
  ASSERT_GT(std::ranges::max(device().read(rig.list.tiles->lengths), {}, &Int2::x).x, 128);
  EXPECT_EQ(surplus_pairs(rig, energy_step), 0);
}

TEST(RowShape, FollowsTheLimitsOfAComputeUnit) {
  DeviceProperties device{.compute_units = 100,
                          .subgroup_width = 32,
                          .independent_subgroups = true,
                          .groups_per_unit = 32,
                          .local_bytes_per_unit = 132 << 10,
                          .local_bytes_per_group = 1 << 10,
                          .has_vector_atomics = true};
  const auto resident_rows = [&](int rows) {
    const RowShape shape = row_shape(device, rows, 45, false);
    return shape.subgroups * shape.resident_groups;
  };
  EXPECT_EQ(resident_rows(2800), 28);
  EXPECT_EQ(resident_rows(2801), 32);
  EXPECT_EQ(row_shape(device, 5000, 45, false).staged_types, 45);
  device.has_vector_atomics = false;
  EXPECT_EQ(row_shape(device, 5000, 45, false).subgroups, 1);
  device.groups_per_unit = 16;
  device.local_bytes_per_unit = 64 << 10;
  EXPECT_EQ(row_shape(device, 5000, 45, false).subgroups, 2);
  EXPECT_EQ(resident_rows(5000), 24);
  EXPECT_EQ(row_shape(device, 5000, 45, false).staged_types, 1);
  EXPECT_EQ(row_shape(device, 5000, 12, false).staged_types, 12);
}

TEST_P(EveryDevice, AWishForAKernelIsMetOrRefused) {
  EXPECT_FALSE(choose_tiles(device(), PairKernel::rows));
  if (GetParam() == "cpu") {
    EXPECT_FALSE(choose_tiles(device(), PairKernel::automatic));
    EXPECT_THROW(choose_tiles(device(), PairKernel::tiles), Error);
  } else {
    EXPECT_TRUE(choose_tiles(device(), PairKernel::tiles));
  }
}

}  // namespace
}  // namespace octomd
