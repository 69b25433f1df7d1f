#include "forces/bonded/bonded.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "base/units.h"
#include "testing/every_device.h"
#include "testing/random.h"

namespace octomd {
namespace {

using Kind = InteractionKind;
using Term = EnergyTerm;
using Values = std::array<double, max_interaction_parameters>;
using Positions = std::vector<Vec3>;

constexpr double degree = std::numbers::pi / 180;
constexpr Box box{{{3, 0, 0}, {0, 3, 0}, {1.5, 1.5, 2.1213}}};

double square(double x) { return x * x; }
double angle_between(Vec3 a, Vec3 b) { return std::atan2(length(cross(a, b)), dot(a, b)); }

double dihedral(Vec3 i, Vec3 j, Vec3 k, Vec3 l) {
  const Vec3 n = cross(k - j, l - k);
  return std::copysign(angle_between(cross(j - i, k - j), n), dot(j - i, n));
}

double series(const Values& c, int first, double x) {
  double sum = 0;
  for (int n = first; n < max_interaction_parameters; ++n) sum += c[n] * std::pow(x, n - first);
  return sum;
}

double three_piece_well(double r, const Values& p) {
  if (r < p[0]) return square(r - p[0]) / 2;
  if (r < p[1]) return 0;
  return r < p[2] ? square(r - p[1]) / 2 : (p[2] - p[1]) * (2 * r - p[2] - p[1]) / 2;
}

/// A smooth map, which a fine grid reproduces.
CmapGrid::Point map_at(double phi, double psi) {
  return {3 * std::sin(phi) * std::cos(psi + 1), 3 * std::cos(phi) * std::cos(psi + 1) * degree,
          -3 * std::sin(phi) * std::sin(psi + 1) * degree, -3 * std::cos(phi) * std::sin(psi + 1) * degree * degree};
}

/// The energy of one interaction, from the textbook formula. For a pair it is the LJ part.
double energy_of(Kind kind, const Values& p, const std::array<Vec3, 5>& x) {
  const double r = length(x[1] - x[0]);
  const double r_12 = length(x[2] - x[1]);
  const double r_02 = length(x[2] - x[0]);
  const double theta = angle_between(x[0] - x[1], x[2] - x[1]);
  const double phi = dihedral(x[0], x[1], x[2], x[3]);
  const double angle0 = p[0] * degree;
  const double twist = std::abs(std::remainder(phi - angle0, 360 * degree));
  const auto restricted = [&](double a) { return p[1] / 2 * square((std::cos(a) - std::cos(angle0)) / std::sin(a)); };
  const auto well = [&](Vec3 v) { return p[1] * (1 - std::cos(p[2] * (angle_between(x[1] - x[0], v) - angle0))); };
  // clang-format off
  switch (kind) {
    case Kind::bond:
    case Kind::harmonic_potential:  return p[1] / 2 * square(r - p[0]);
    case Kind::g96_bond:            return p[1] / 4 * square(r * r - p[0]);
    case Kind::morse:               return p[1] * square(1 - std::exp(-p[2] * (r - p[0])));
    case Kind::cubic_bond:          return p[1] * square(r - p[0]) + p[1] * p[2] * std::pow(r - p[0], 3);
    case Kind::fene_bond:           return -p[1] / 2 * square(p[0]) * std::log(1 - square(r / p[0]));
    case Kind::restraint_bond:      return p[3] * three_piece_well(r, p);
    case Kind::angle:
    case Kind::urey_bradley:        return p[1] / 2 * square(theta - angle0) + p[3] / 2 * square(r_02 - p[2]);
    case Kind::g96_angle:           return p[1] / 2 * square(std::cos(theta) - p[0]);
    case Kind::restricted_angle:    return restricted(theta);
    case Kind::linear_angle:        return p[1] / 2 * square(length(x[1] - x[0] * p[0] - x[2] * (1 - p[0])));
    case Kind::cross_bond_bond:     return p[2] * (r - p[0]) * (r_12 - p[1]);
    case Kind::cross_bond_angle:    return p[3] * (r_02 - p[2]) * (r - p[0] + r_12 - p[1]);
    case Kind::quartic_angle:       return series(p, 1, theta - angle0);
    case Kind::proper_dihedral:
    case Kind::periodic_improper:   return p[1] * (1 + std::cos(p[2] * phi - angle0));
    case Kind::improper_dihedral:   return p[1] / 2 * square(twist);
    case Kind::dihedral_restraint:  return p[2] / 2 * square(std::max(twist - p[1] * degree, 0.0));
    case Kind::ryckaert_bellemans:
    case Kind::fourier_dihedral:    return series(p, 0, std::cos(phi - 180 * degree));
    case Kind::restricted_dihedral: return restricted(phi);
    case Kind::bending_torsion:     return p[0] * series(p, 1, std::cos(phi)) *
                                           std::pow(std::sin(theta) * std::sin(angle_between(x[1] - x[2], x[3] - x[2])), 3);
    case Kind::cmap:                return map_at(phi, dihedral(x[1], x[2], x[3], x[4])).energy;
    case Kind::angle_restraint:     return well(x[3] - x[2]);
    case Kind::angle_restraint_z:   return well({0, 0, 1});
    default:                        return p[1] / std::pow(r, 12) - p[0] / std::pow(r, 6);
  }
  // clang-format on
}

struct Recipe {
  Kind kind;
  Term term;
  std::vector<int> offsets;
  Values values;
};

std::vector<Recipe> every_recipe() {
  return {
      {Kind::bond, Term::bond, {0, 1}, {0.14, 2000}},
      {Kind::g96_bond, Term::g96_bond, {0, 1}, {0.02, 1e5}},
      {Kind::morse, Term::morse, {0, 1}, {0.14, 30, 9}},
      {Kind::cubic_bond, Term::cubic_bond, {0, 1}, {0.14, 900, -3}},
      {Kind::harmonic_potential, Term::harmonic_potential, {5, 0}, {0.4, 90}},
      {Kind::fene_bond, Term::fene_bond, {0, 1}, {0.3, 100}},
      {Kind::restraint_bond, Term::restraint_bond, {0, 1}, {0.142, 0.15, 0.158, 5000}},
      {Kind::angle, Term::angle, {0, 1, 2}, {100, 40}},
      {Kind::g96_angle, Term::g96_angle, {0, 1, 2}, {-0.1, 40}},
      {Kind::restricted_angle, Term::restricted_angle, {0, 1, 2}, {130, 25}},
      {Kind::linear_angle, Term::linear_angle, {0, 1, 2}, {0.4, 300}},
      {Kind::cross_bond_bond, Term::cross_bond_bond, {0, 1, 2}, {0.1, 0.12, 700}},
      {Kind::cross_bond_angle, Term::cross_bond_angle, {0, 1, 2}, {0.1, 0.12, 0.2, 500}},
      {Kind::urey_bradley, Term::urey_bradley, {2, 1, 0}, {100, 40, 0.2, 800}},
      {Kind::quartic_angle, Term::quartic_angle, {0, 1, 2}, {95, 1, 2, 9, -4, 5}},
      {Kind::proper_dihedral, Term::proper_dihedral, {0, 1, 2, 3}, {40, 3, 1}},
      {Kind::proper_dihedral, Term::proper_dihedral, {3, 2, 1, 0}, {180, 2, 2}},
      {Kind::proper_dihedral, Term::proper_dihedral, {0, 1, 2, 3}, {-70, 1, 6}},
      {Kind::proper_dihedral, Term::proper_dihedral, {0, 1, 2, 3}, {25, 1, -3}},
      {Kind::proper_dihedral, Term::proper_dihedral, {0, 1, 2, 3}, {60, 1, 0}},
      {Kind::proper_dihedral, Term::proper_dihedral, {0, 1, 2, 3}, {15, 0.5, 9}},
      {Kind::periodic_improper, Term::periodic_improper, {0, 2, 1, 3}, {180, 1, 2}},
      {Kind::improper_dihedral, Term::improper_dihedral, {0, 1, 2, 3}, {175, 2}},
      {Kind::ryckaert_bellemans, Term::ryckaert_bellemans, {0, 1, 2, 3}, {9, 2, -3, 1, 4, -2}},
      {Kind::fourier_dihedral, Term::fourier_dihedral, {0, 1, 2, 3}, {6, 1, 2, -3, 1}},
      {Kind::restricted_dihedral, Term::restricted_dihedral, {0, 1, 2, 3}, {80, 0.5}},
      {Kind::bending_torsion, Term::bending_torsion, {0, 1, 2, 3}, {2, 3, -1, 1, 2, -1}},
      {Kind::cmap, Term::cmap, {0, 1, 2, 3, 4}, {1}},
      {Kind::pair_14, Term::lj_14, {3, 0}, {1e-4, 1e-7}},
      {Kind::pair_14, Term::lj_14, {0, 4}, {1e-4, 1e-8}},
      {Kind::pair_14_with_charges, Term::lj_14, {0, 3}, {1e-4, 1e-7, 0.2, 0.3, 0.5}},
      {Kind::pair_nonbonded, Term::lj, {0, 3}, {1e-4, 1e-7, -0.2, 0.1}},
      {Kind::angle_restraint, Term::angle_restraint, {0, 1, 3, 5}, {70, 3, 2}},
      {Kind::angle_restraint_z, Term::angle_restraint_z, {0, 2}, {70, 3, 1}},
      {Kind::dihedral_restraint, Term::dihedral_restraint, {0, 1, 2, 3}, {-170, 60, 3}},
  };
}

class Bonded : public EveryDevice {
 protected:
  static constexpr int chain_length = 24;

  Bonded() {
    MoleculeType& type = system.molecule_types.emplace_back();
    for (int atom = 0; atom < chain_length; ++atom) type.atoms.push_back({.a = {12, 0.1 * (atom % 3 - 1), 0}});
    system.blocks = {{.type = 0, .count = 2}};
    system.fudge_qq = 0.8;
    for (const int size : {4, 120}) {
      CmapGrid& grid = system.cmaps.emplace_back(CmapGrid{size, {}});
      const auto angle = [&](int index) { return (index * 360.0 / size - 180) * degree; };
      for (int n = 0; n < size * size; ++n) grid.points.push_back(map_at(angle(n / size), angle(n % size)));
    }
    grow_chains();
  }

  /// Random chains through a corner of the box, with no angle or dihedral close to 0 or 180 degrees.
  void grow_chains() {
    testing::Random random(5);
    positions = {{-0.2, 0, 0.1}, {-0.05, 0, 0.1}, {0, 0.14, 0.1}};
    while (positions.size() < std::size_t{2} * chain_length) {
      const Vec3* end = &positions.back();
      const Vec3 step = random.in_cube(1);
      const Vec3 next = widen(narrow(*end + step * (random.uniform(0.135, 0.165) / length(step))));
      const double theta = angle_between(end[-1] - *end, next - *end) / degree;
      const double phi = std::abs(dihedral(end[-2], end[-1], *end, next)) / degree;
      if (theta > 105 && theta < 125 && phi > 50 && phi < 150) positions.push_back(next);
    }
  }

  int add_params(const Values& values) {
    system.interaction_params.push_back({values, values});
    return static_cast<int>(system.interaction_params.size()) - 1;
  }

  void add(Kind kind, int params_index, const std::vector<int>& offsets, int first = 0) {
    Interaction& interaction = system.molecule_types[0].interactions.emplace_back(Interaction{kind, params_index});
    std::ranges::transform(offsets, interaction.atoms.begin(), [&](int offset) { return first + offset; });
  }

  void add_every_recipe() {
    for (const Recipe& recipe : every_recipe()) {
      term_of[recipe.kind] = recipe.term;
      const int index = add_params(recipe.values);
      for (int first = 0; first + std::ranges::max(recipe.offsets) < chain_length; ++first) {
        add(recipe.kind, index, recipe.offsets, first);
      }
    }
  }

  double coulomb_of(const Interaction& interaction, const Positions& x) const {
    const Values& p = system.interaction_params[interaction.params].a;
    const auto charge = [&](int n) {
      return system.molecule_types[0].atoms[interaction.atoms[n] % chain_length].a.charge;
    };
    double qq = 0;
    if (interaction.kind == Kind::pair_14) qq = charge(0) * charge(1) * system.fudge_qq;
    if (interaction.kind == Kind::pair_14_with_charges) qq = p[2] * p[3] * p[4];
    if (interaction.kind == Kind::pair_nonbonded) qq = p[2] * p[3];
    return units::coulomb * qq / length(x[interaction.atoms[0]] - x[interaction.atoms[1]]);
  }

  std::map<Term, double> exact_terms(const Positions& x) const {
    std::map<Term, double> terms;
    system.for_each_interaction([&](const Interaction& interaction) {
      std::array<Vec3, 5> own{};
      std::ranges::transform(interaction.atoms, own.begin(), [&](int atom) { return atom < 0 ? Vec3{} : x[atom]; });
      const Term term = term_of.at(interaction.kind);
      terms[term] += energy_of(interaction.kind, system.interaction_params[interaction.params].a, own);
      terms[term == Term::lj ? Term::coulomb : Term::coulomb_14] += coulomb_of(interaction, x);
    });
    return terms;
  }

  double exact_total(const Positions& x) const {
    double total = 0;
    for (const auto& [term, energy] : exact_terms(x)) total += energy;
    return total;
  }

  /// Runs the term on atoms that are wrapped one by one, and in slots of another order.
  void compute(StepKind kind = {.energy = true, .virial = true}, TimeScale scale = TimeScale::fast) {
    domain = std::make_unique<Domain>(device(), system);
    const int count = domain->owned_count();
    std::vector<Float4> by_slot(count);
    std::vector<int> slots(count);
    system.for_each_atom([&](const Atom& atom, AtomId id) {
      const Vec3 middle = (box[0] + box[1] + box[2]) / 2;
      const Vec3f x = narrow(middle + nearest_image(box, positions[id] - middle));
      slots[id] = count - 1 - id;
      by_slot[slots[id]] = {x.x, x.y, x.z, static_cast<float>(atom.a.charge)};
    });
    device().write(domain->positions, by_slot);
    device().write(domain->slot_of_atom, slots);
    domain->set_box(box);
    const auto term = make_bonded(*domain, system, params, scale);
    const auto closed = device().allocate<double>(domain->ledger.size());
    Plan plan;
    term->add_tasks(plan, {kind}, domain->forces);
    domain->close_ledger(plan, closed, 0);
    device().run(plan);
    record = device().read(closed);
    forces = domain->read_forces();
    std::vector<Observable> list;
    term->observe(record, list);
    for (const Observable& entry : list) observed[entry.name] = entry.value;
  }

  Positions slopes_of(const std::function<double(const Positions&)>& energy) const {
    constexpr double step = 1e-6;
    Positions slopes(positions.size());
    for (std::size_t n = 0; n < 3 * positions.size(); ++n) {
      Positions ahead = positions;
      Positions behind = positions;
      ahead[n / 3][static_cast<int>(n % 3)] += step;
      behind[n / 3][static_cast<int>(n % 3)] -= step;
      slopes[n / 3][static_cast<int>(n % 3)] = (energy(ahead) - energy(behind)) / (2 * step);
    }
    return slopes;
  }

  void expect_forces_oppose(const Positions& slopes) const {
    for (std::size_t atom = 0; atom < slopes.size(); ++atom) {
      EXPECT_LT(length(widen(forces[atom]) + slopes[atom]), 0.02 + 5e-5 * length(slopes[atom])) << "atom " << atom;
    }
  }

  System system;
  RunParams params;
  Positions positions;
  std::map<Kind, Term> term_of;
  std::unique_ptr<Domain> domain;
  std::vector<double> record;
  std::vector<Vec3f> forces;
  std::map<std::string, double> observed;
};
RUN_ON_EVERY_DEVICE(Bonded);

TEST_P(Bonded, EachEnergyIsThatOfItsFormula) {
  add_every_recipe();
  compute();
  for (const auto& [term, energy] : exact_terms(positions)) {
    EXPECT_NEAR(record[domain->ledger.entry(term)], energy, 1e-4 + 2e-5 * std::abs(energy)) << static_cast<int>(term);
  }
}

TEST_P(Bonded, ForcesAreTheSlopeOfTheEnergy) {
  add_every_recipe();
  compute({});
  expect_forces_oppose(slopes_of([&](const Positions& x) { return exact_total(x); }));
}

TEST_P(Bonded, VirialIsThatOfWholeMolecules) {
  add_every_recipe();
  compute();
  const Positions slopes = slopes_of([&](const Positions& x) { return exact_total(x); });
  for (int row = 0; row < 3; ++row) {
    Vec3 expected;
    for (std::size_t atom = 0; atom < slopes.size(); ++atom) expected += slopes[atom] * (positions[atom][row] / 2);
    EXPECT_LT(length(Ledger::virial(record)[row] - expected), 0.01);
  }
}

TEST_P(Bonded, PairsAreBookedByEnergyGroup) {
  add_every_recipe();
  Groups& groups = system.group_sets[static_cast<int>(GroupKind::energy)];
  groups.names = {"A", "B"};
  for (int atom = 0; atom < 2 * chain_length; ++atom) groups.of_atom.push_back(atom % 7 < 3 ? 0 : 1);
  compute();
  std::map<std::string, double> expected;
  system.for_each_interaction([&](const Interaction& interaction) {
    const std::array names{"A-A", "A-B", "B-B"};
    expected[std::string(interaction.kind == Kind::pair_nonbonded ? "Coul-SR:" : "Coul-14:") +
             names[groups.of(interaction.atoms[0]) + groups.of(interaction.atoms[1])]] +=
        coulomb_of(interaction, positions);
  });
  for (const auto& [name, energy] : expected) EXPECT_NEAR(observed.at(name), energy, 1e-3) << name;
}

TEST_P(Bonded, TheSlowScaleHoldsOnlyTheChosenKinds) {
  add_every_recipe();
  params.multiple_time_stepping = {.factor = 2, .pairs = true};
  compute({.energy = true, .virial = true}, TimeScale::slow);
  auto terms = exact_terms(positions);
  EXPECT_NEAR(domain->ledger.potential(record),
              terms[Term::lj_14] + terms[Term::coulomb_14] + terms[Term::lj] + terms[Term::coulomb], 1e-3);
}

TEST_P(Bonded, ADistanceRestraintActsOnTheSumOverItsPairs) {
  const Values values{0.1, 0.2, 0.45, 1, 0, 1};
  const int index = add_params(values);
  add(Kind::distance_restraint, index, {2, 6});
  add(Kind::distance_restraint, index, {7, 3});
  params.restraints = {.distance_restraints = true, .distance_force_constant = 700};
  compute();
  const auto distance = [](const Vec3* x) {
    return std::pow(std::pow(length(x[2] - x[6]), -6) + std::pow(length(x[7] - x[3]), -6), -1.0 / 6);
  };
  const auto energy = [&](const Positions& x) {
    return 700 * (three_piece_well(distance(x.data()), values) + three_piece_well(distance(&x[chain_length]), values));
  };
  EXPECT_NEAR(domain->ledger.potential(record), energy(positions), 1e-3);
  EXPECT_NEAR(observed.at("D.R.Viol. (nm)"), distance(positions.data()) + distance(&positions[chain_length]) - 0.4,
              1e-5);
  expect_forces_oppose(slopes_of(energy));
}

TEST_P(Bonded, PositionRestraintsDrawTowardsTheScaledReference) {
  add(Kind::position_restraint, add_params({100, 200, 0}), {0});
  add(Kind::flat_bottom_restraint, add_params({1, 0.5, 300}), {1});
  add(Kind::flat_bottom_restraint, add_params({7, -2, 50}), {2});
  // This offset is the shortest image, but lies outside the brick.
  const Vec3 offset{0.1, -0.2, 1.2};
  const Vec3 centre = box[0] * 0.1 + box[1] * 0.2 + box[2] * 0.3;
  for (const auto scaling : {ReferenceScaling::none, ReferenceScaling::all, ReferenceScaling::centre_of_mass}) {
    params.restraints = {.scaling = scaling, .centres_a = {{0.1, 0.2, 0.3}}};
    std::vector<Vec3f>& stored = system.blocks[0].restraint_positions_a;
    stored.clear();
    for (const Vec3& x : positions) {
      const Vec3 r = x - offset - (scaling == ReferenceScaling::centre_of_mass ? centre : Vec3{});
      const double c = r.z / box[2].z;
      const Vec3 fractions{(r.x - c * box[2].x) / box[0].x, (r.y - c * box[2].y) / box[1].y, c};
      stored.push_back(narrow(scaling == ReferenceScaling::all ? fractions : r));
    }
    compute();
    const auto energy = [&](const Positions& x) {
      double total = 0;
      for (const int first : {0, chain_length}) {
        const auto d = [&](int atom) { return x[first + atom] - positions[first + atom] + offset; };
        total += 50 * square(d(0).x) + 100 * square(d(0).y) + 150 * square(length(d(1)) - 0.5) +
                 25 * square(std::hypot(d(2).x, d(2).z) - 2);
      }
      return total;
    };
    EXPECT_NEAR(domain->ledger.potential(record), energy(positions), 1e-3);
    const Positions slopes = slopes_of(energy);
    expect_forces_oppose(slopes);
    double virial_zz = 0;
    for (std::size_t atom = 0; atom < slopes.size(); ++atom) {
      virial_zz += (offset.z + (scaling == ReferenceScaling::all ? 0 : stored[atom].z)) * slopes[atom].z / 2;
    }
    EXPECT_NEAR(Ledger::virial(record)[2].z, virial_zz, 1e-2);
  }
}

TEST_P(Bonded, CoincidentAtomsFeelFiniteForces) {
  add_every_recipe();
  std::ranges::fill(positions, Vec3{1, 1, 1});
  std::erase_if(system.molecule_types[0].interactions,
                [](const Interaction& interaction) { return interaction.kind == Kind::restricted_dihedral; });
  compute();
  for (const Vec3f& force : forces) EXPECT_TRUE(std::isfinite(length(widen(force))));
}

}  // namespace
}  // namespace octomd
