#include "forces/nonbonded/nonbonded.h"

#include <gtest/gtest.h>

#include "pairs/ewald_fit.h"
#include "pairs/potential.h"
#include "testing/every_device.h"
#include "testing/reference_pairs.h"

namespace octomd {
namespace {

constexpr double cutoff = 0.8;

struct Flavour {
  const char* name;
  NonbondedParams params;
  Splitting splitting = gaussian_splitting(cutoff, 1e-5);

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
    EXPECT_NEAR(coulomb(cutoff).energy, 0, 1e-7);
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

void expect_reference(Device& device, const testing::Configuration& liquid, const Flavour& flavour, StepKind kind) {
  SCOPED_TRACE(flavour.name);
  const RunParams params = flavour.run_params();
  const AtomKinds kinds(liquid.system);
  Domain domain(device, liquid.system);
  PairList list(domain, liquid.system, kinds, liquid.state.box, 90, cutoff, {0.9, 0.82});
  domain.set_box(liquid.state.box);
  domain.set_positions(liquid.state.positions);
  list.fit();
  const auto term = make_nonbonded(domain, liquid.system, params, flavour.splitting, kinds, list);
  const auto records = device.allocate<double>(domain.ledger.size());
  Plan plan;
  term->add_tasks(plan, {kind}, domain.forces);
  domain.ledger.close(plan, records, 0);
  device.run(std::move(plan));

  const auto want = testing::reference_pairs(liquid, params, flavour.splitting);
  EXPECT_LT(relative_rms_error(domain.read_forces(), want.forces), 2e-5);
  const std::vector<double> record = device.read(records);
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
  for (const Flavour& flavour : flavours())
    expect_reference(device(), skewed_liquid(), flavour, {.energy = true, .virial = true});
}

TEST_P(EveryDevice, TypesTooManyForLocalMemoryMatchTheSumOverAllPairs) {
  const testing::Configuration liquid =
      testing::random_liquid({{{2.4, 0, 0}, {0, 2.4, 0}, {0, 0, 2.4}}}, 90, 1, 6, 100);
  ASSERT_GT(AtomKinds(liquid.system).type_count(), 64);
  expect_reference(device(), liquid, flavours()[0], {.energy = true, .virial = true});
}

TEST_P(EveryDevice, EachKindOfStepMatchesTheSumOverAllPairs) {
  testing::Configuration liquid = skewed_liquid();
  liquid.system.group_sets = {};
  for (const StepKind kind : {StepKind{}, StepKind{.virial = true}, StepKind{.energy = true, .virial = true}}) {
    expect_reference(device(), liquid, flavours()[0], kind);
  }
}

}  // namespace
}  // namespace octomd
