#include "forces/free_energy/free_energy.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/units.h"
#include "forces/bonded/bonded.h"
#include "model/perturbation.h"
#include "testing/every_device.h"
#include "testing/random.h"

namespace octomd {
namespace {

using Kind = InteractionKind;
using Positions = std::vector<Vec3>;

constexpr Box box{{{2.4, 0, 0}, {0, 2.4, 0}, {1.2, 1.2, 1.6971}}};
constexpr double cutoff = 1;
constexpr double beta = 3;
constexpr int solute_size = 6;

Vec3 shortest(Vec3 d) {
  Vec3 best = d = nearest_image(box, d);
  for (int n = 0; n < 27; ++n) {
    const std::array<int, 3> shift{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
    const Vec3 other = d + box[0] * shift[0] + box[1] * shift[1] + box[2] * shift[2];
    if (length(other) < length(best)) best = other;
  }
  return best;
}

/// `potential` beyond `edge`, and within it the parabola that joins it smoothly.
template <typename Function>
double with_parabola(Function potential, double edge, double r) {
  if (r >= edge) return potential(r);
  const double h = 1e-4 * edge;
  const double slope = (potential(edge + h) - potential(edge - h)) / (2 * h);
  const double curvature = (potential(edge + h) - 2 * potential(edge) + potential(edge - h)) / (h * h);
  return potential(edge) + (r - edge) * (slope + (r - edge) * curvature / 2);
}

class Alchemical : public EveryDevice {
 protected:
  /// A solute of which four atoms vanish, appear or change, among solvent atoms that may overlap it.
  Alchemical() {
    system.lj_type_count = 3;
    const std::array<LennardJones, 3> own{{{0, 0}, {2e-3, 2e-6}, {3e-3, 5e-6}}};
    for (const LennardJones& i : own) {
      for (const LennardJones& j : own) system.lj_table.push_back({std::sqrt(i.c6 * j.c6), std::sqrt(i.c12 * j.c12)});
    }
    system.molecule_types = {
        {.atoms = {{{12, 0.3, 1}, {12, 0, 0}},
                   {{12, 0, 0}, {12, -0.4, 2}},
                   {{12, -0.2, 1}, {12, 0.1, 2}},
                   {{12, 0.2, 1}, {12, 0.2, 1}},
                   {{12, 0.1, 1}, {12, 0.1, 1}},
                   {{12, -0.1, 2}, {12, 0, 0}}},
         .exclusions = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3, 4, 5}, {0, 1, 2}, {2}, {2}}},
        {.atoms = {{{16, -0.5, 1}, {16, -0.5, 1}}, {{1, 0.5, 0}, {1, 0.5, 0}}}, .exclusions = {{1}, {0}}}};
    system.blocks = {{.type = 0, .count = 1}, {.type = 1, .count = 60}};
    positions = {{0, 0, 0},        {0.15, 0, 0},      {0.2, 0.14, 0},    {0.33, 0.15, 0.1},
                 {0.4, 0.3, 0.12}, {0.5, 0.3, -0.05}, {-0.1, -0.1, 0.05}};
    testing::Random random(11);
    while (std::ssize(positions) < system.atom_count()) {
      const Vec3 x = random.in_box(box);
      if (length(shortest(x - positions[2])) > 0.3) positions.push_back(x);
    }
    for (Vec3& x : positions) x = widen(narrow(x));

    params.nonbonded = {.coulomb_cutoff = cutoff, .coulomb_shifted = false, .lj_cutoff = 0.9};
    settings.initial_state = 1;
    settings.neighbours = -1;
    settings.lambdas.fill({0.2, 0.4, 0.9});
    settings.separate_derivative[0] = true;
  }

  double state_energy(const AtomState& i, const AtomState& j, double r, double absence, bool is_soft) const {
    const SoftCore& core = settings.soft_core;
    const bool gapsys = core.function == SoftCore::Function::gapsys;
    const LennardJones lj = system.lj(i.lj_type, j.lj_type);
    const double qq = i.charge * j.charge;
    const double sigma6 = lj.c6 > 0 ? std::max(lj.c12 / lj.c6, gapsys ? 0 : std::pow(0.3, 6)) : std::pow(0.3, 6);
    const double soft = is_soft ? 1 : 0;
    const double far = std::pow(std::pow(r, 6) + soft * core.alpha * sigma6 * std::pow(absence, core.power), 1.0 / 6);
    const double root = gapsys ? soft * std::pow(absence, 1.0 / 6) : 0;
    const auto lennard_jones = [&](double x) { return lj.c12 / std::pow(x, 12) - lj.c6 / std::pow(x, 6); };
    double energy = 0;
    if (far < 0.9) {
      energy +=
          with_parabola(lennard_jones, 0.85 * root * std::pow(26 * sigma6 / 7, 1.0 / 6), far) - lennard_jones(0.9);
    }
    if ((is_ewald() ? r : far) < cutoff) {
      const double bare = with_parabola([](double x) { return 1 / x; }, 0.3 * root * (1 + std::abs(qq)), far);
      energy += units::coulomb * qq * (bare + smooth(is_ewald() ? r : far));
    }
    return energy;
  }

  bool is_ewald() const { return params.nonbonded.coulomb == CoulombKind::ewald; }
  double smooth(double r) const { return is_ewald() ? -std::erf(beta * (r + 1e-12)) / (r + 1e-12) : r * r / 2 - 1.5; }

  double exact_energy(const Positions& x, double lambda) const {
    std::vector<Atom> atoms;
    system.for_each_atom([&](const Atom& atom, AtomId) { atoms.push_back(atom); });
    double energy = 0;
    for (int i = 0; i < solute_size; ++i) {
      for (int j = i; j < std::ssize(atoms); ++j) {
        const Atom &p = atoms[i], &q = atoms[j];
        if (!is_perturbed(p) && !is_perturbed(q)) continue;
        const double r = length(shortest(x[i] - x[j]));
        if (i == j || std::ranges::count(system.molecule_types[0].exclusions[i], j) > 0) {
          const double qq = std::lerp(p.a.charge * q.a.charge, p.b.charge * q.b.charge, lambda);
          energy += units::coulomb * qq * smooth(r) * (i == j ? 0.5 : 1);
        } else {
          const bool is_soft = p.a.lj_type * q.a.lj_type * p.b.lj_type * q.b.lj_type == 0;
          energy += std::lerp(state_energy(p.a, q.a, r, lambda, is_soft),
                              state_energy(p.b, q.b, r, 1 - lambda, is_soft), lambda);
        }
      }
    }
    return energy;
  }

  struct Result {
    double energy = 0;
    Matrix3 virial{};
    std::vector<Vec3f> forces;
    std::map<std::string, double> observed;
  };

  Result compute(const System& of, bool is_alchemical, std::int64_t step = 0) {
    RunParams run = params;
    if (is_alchemical) run.free_energy = settings;
    Domain domain(device(), of);
    std::vector<Vec3f> x(positions.size());
    std::ranges::transform(positions, x.begin(), narrow);
    domain.set_positions(x);
    domain.set_box(box);
    domain.set_step(step);
    domain.set_parameters(run);
    const auto term = is_alchemical ? make_free_energy(domain, of, run, {.cutoff = cutoff, .beta = beta})
                                    : make_bonded(domain, of, run, TimeScale::fast);
    const auto closed = device().allocate<double>(domain.ledger.size());
    Plan plan;
    term->add_tasks(plan, {{.energy = true, .virial = true}}, domain.forces);
    domain.close_ledger(plan, closed, 0);
    device().run(plan);
    const auto record = device().read(closed);
    Result result{domain.ledger.potential(record), Ledger::virial(record), domain.read_forces()};
    std::vector<Observable> list;
    term->observe(record, list);
    for (const Observable& entry : list) result.observed[entry.name] = entry.value;
    return result;
  }

  void expect_pairs_match_the_formulas() {
    const Result result = compute(system, true);
    const double energy = exact_energy(positions, 0.4);
    const auto expect_close = [](double got, double expected) {
      EXPECT_NEAR(got, expected, 0.01 + 3e-5 * std::abs(expected));
    };
    expect_close(result.energy, energy);
    expect_close(result.observed.at("dH to state 0"), exact_energy(positions, 0.2) - energy);
    expect_close(result.observed.at("dH to state 2"), exact_energy(positions, 0.9) - energy);
    expect_close(result.observed.at("dVremain/dl"),
                 (exact_energy(positions, 0.401) - exact_energy(positions, 0.399)) / 0.002);
    for (int n = 0; n < 3 * 12; ++n) {
      Positions ahead = positions;
      Positions behind = positions;
      ahead[n / 3][n % 3] += 1e-6;
      behind[n / 3][n % 3] -= 1e-6;
      const double force = (exact_energy(behind, 0.4) - exact_energy(ahead, 0.4)) / 2e-6;
      EXPECT_NEAR(result.forces[n / 3][n % 3], force, 0.02 + 5e-5 * length(result.forces[n / 3])) << "atom " << n / 3;
    }
  }

  /// The solute alone is perturbed, and only in its bonded terms.
  void perturb_every_bonded_kind() {
    for (Atom& atom : system.molecule_types[0].atoms) atom.b = atom.a;
    const auto add = [&](Kind kind, int atom_count, InteractionParams values) {
      Interaction interaction{kind, static_cast<int>(system.interaction_params.size())};
      for (int n = 0; n < atom_count; ++n) interaction.atoms[n] = n;
      system.molecule_types[0].interactions.push_back(interaction);
      system.interaction_params.push_back(values);
    };
    add(Kind::bond, 2, {{0.1, 2000}, {0.12, 3000}});
    add(Kind::g96_bond, 2, {{0.01, 1e5}, {0.015, 2e5}});
    add(Kind::morse, 2, {{0.1, 30, 9}, {0.12, 20, 12}});
    add(Kind::restraint_bond, 2, {{0.2, 0.3, 0.4, 900}, {0.25, 0.3, 0.4, 500}});
    add(Kind::restraint_bond, 2, {{0, 0.05, 0.1, 900}, {0, 0.08, 0.12, 500}});
    add(Kind::angle, 3, {{90, 40}, {100, 70}});
    add(Kind::g96_angle, 3, {{0.1, 40}, {-0.1, 70}});
    add(Kind::urey_bradley, 3, {{90, 40, 0.2, 800}, {100, 70, 0.15, 500}});
    add(Kind::linear_angle, 3, {{0.4, 300}, {0.7, 500}});
    add(Kind::proper_dihedral, 4, {{10, 3, 2}, {40, 5, 2}});
    add(Kind::improper_dihedral, 4, {{10, 3}, {40, 5}});
    add(Kind::ryckaert_bellemans, 4, {{9, 2, -3, 1, 4, -2}, {1, 3, 2, -1, 0, 2}});
    add(Kind::dihedral_restraint, 4, {{10, 5, 3}, {40, 20, 5}});
    add(Kind::angle_restraint, 4, {{10, 3, 2}, {20, 5, 2}});
    add(Kind::angle_restraint_z, 2, {{10, 3, 2}, {40, 5, 2}});
    add(Kind::pair_14, 2, {{1e-5, 1e-9}, {2e-5, 3e-9}});
    add(Kind::position_restraint, 1, {{100, 200, 0}, {300, 0, 50}});
    system.blocks[0].restraint_positions_a.assign(solute_size, {0.1F, 0.2F, 0.3F});
    system.blocks[0].restraint_positions_b.assign(solute_size, {-0.2F, 0.1F, 0.1F});
  }

  /// What the ordinary bonded term gives for parameters at `lambda`.
  Result unperturbed_at(double lambda) {
    System plain = system;
    for (InteractionParams& values : plain.interaction_params) {
      std::ranges::transform(values.a, values.b, values.a.begin(),
                             [&](double a, double b) { return std::lerp(a, b, lambda); });
    }
    MoleculeBlock& block = plain.blocks[0];
    block.restraint_positions_a[0] +=
        (block.restraint_positions_b[0] - block.restraint_positions_a[0]) * static_cast<float>(lambda);
    return compute(plain, false);
  }

  System system;
  RunParams params;
  FreeEnergyParams settings;
  Positions positions;
};
RUN_ON_EVERY_DEVICE(Alchemical);

TEST_P(Alchemical, BeutlerPairsMatchTheirFormulasWithEwald) {
  settings.soft_core = {.alpha = 0.5, .power = 1, .coulomb = true};
  expect_pairs_match_the_formulas();
}

TEST_P(Alchemical, BeutlerPairsMatchTheirFormulasWithAReactionField) {
  params.nonbonded.coulomb = CoulombKind::reaction_field;
  settings.soft_core = {.alpha = 0.7, .power = 2, .coulomb = true};
  expect_pairs_match_the_formulas();
}

TEST_P(Alchemical, GapsysPairsMatchTheirFormulas) {
  settings.soft_core = {.function = SoftCore::Function::gapsys};
  expect_pairs_match_the_formulas();
}

TEST_P(Alchemical, BondedTermsAreThoseOfTheInterpolatedParameters) {
  perturb_every_bonded_kind();
  const Result result = compute(system, true);
  const Result expected = unperturbed_at(0.4);
  EXPECT_NEAR(result.energy, expected.energy, 1e-3);
  EXPECT_NEAR(result.observed.at("dH to state 2"), unperturbed_at(0.9).energy - expected.energy, 1e-3);
  EXPECT_NEAR(result.observed.at("dVremain/dl"), (unperturbed_at(0.41).energy - unperturbed_at(0.39).energy) / 0.02,
              0.01);
  for (int atom = 0; atom < solute_size; ++atom) EXPECT_LT(length(result.forces[atom] - expected.forces[atom]), 0.02);
  for (int row = 0; row < 3; ++row) EXPECT_LT(length(result.virial[row] - expected.virial[row]), 0.01);
}

TEST_P(Alchemical, SlowGrowthFollowsTheStep) {
  perturb_every_bonded_kind();
  settings = {.initial_lambda = 0.1, .lambda_per_step = 0.01};
  EXPECT_NEAR(compute(system, true, 50).energy, unperturbed_at(0.6).energy, 1e-3);
}

}  // namespace
}  // namespace octomd
