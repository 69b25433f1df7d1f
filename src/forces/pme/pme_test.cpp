#include "forces/pme/pme.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <numbers>

#include "base/units.h"
#include "forces/pme/mesh_choice.h"
#include "formats/tpr.h"
#include "testing/every_device.h"
#include "testing/random.h"

namespace octomd {
namespace {

using std::numbers::pi;

const Box brick = {{{2.3, 0, 0}, {0, 2.0, 0}, {0, 0, 2.6}}};
const Box skewed = {{{2.4, 0, 0}, {0.8, 2.2, 0}, {-0.9, 1.0, 2.0}}};

struct Sample {
  System system;
  std::vector<Vec3f> positions;
  Box box;

  Atom& atom(std::size_t id) { return system.molecule_types[0].atoms[id]; }
  const Atom& atom(std::size_t id) const { return system.molecule_types[0].atoms[id]; }
};

/// Clumps of 64 atoms, as after a search, that reach out of the box. A few atoms have strayed far from their clump.
Sample clumps(const Box& box, double mean_charge = 0) {
  testing::Random random(5);
  Sample sample{.box = box};
  MoleculeType type;
  Vec3 centre;
  for (int id = 0; id < 300; ++id) {
    if (id % super_cluster_size == 0) centre = random.in_box(box);
    sample.positions.push_back(narrow(centre + random.in_cube(id % 50 == 49 ? 5 : 0.45)));
    const double charge = id % 2 == 0 ? random.uniform(-1, 1) : 2 * mean_charge - type.atoms.back().a.charge;
    const AtomState state{.mass = 1, .charge = charge, .lj_type = id % 3};
    type.atoms.push_back({.a = state, .b = state});
  }
  sample.system.molecule_types = {type};
  sample.system.blocks = {{.type = 0, .count = 1}};
  return sample;
}

struct Result {
  double energy = 0;
  Matrix3 virial{};
  std::vector<Vec3> forces;
  double lambda_slope = 0;
};

using Strength = std::function<double(std::size_t atom)>;

/// Adds the reciprocal sum for the pair energy a_i b_j u(r), where `green` is the transform of u, wave by wave.
void add_waves(const Sample& sample, const std::function<double(double)>& green, double reach, const Strength& a,
               const Strength& b, Result& result) {
  const Box& box = sample.box;
  const std::size_t count = sample.positions.size();
  result.forces.resize(count);
  const Matrix3 inverse = {cross(box[1], box[2]), cross(box[2], box[0]), cross(box[0], box[1])};
  const auto most = [&](int axis) { return static_cast<int>(reach * length(box[axis]) / (2 * pi)); };
  std::vector<std::complex<double>> phases(count);
  const auto add_wave = [&](Vec3 k, double copies) {
    const double size = length(k);
    if (size > reach) return;
    std::complex<double> sum_a;
    std::complex<double> sum_b;
    for (std::size_t i = 0; i < count; ++i) {
      phases[i] = std::polar(1.0, dot(k, widen(sample.positions[i])));
      sum_a += a(i) * phases[i];
      sum_b += b(i) * phases[i];
    }
    const double half = copies / (2 * volume(box));
    const double power = half * std::real(sum_a * std::conj(sum_b));
    const double value = green(size);
    const double decay = size == 0 ? 0 : (green(size - 1e-5) - green(size + 1e-5)) / (2e-5 * size);
    result.energy += power * value;
    for (int axis = 0; axis < 3; ++axis) {
      result.virial[axis] += k * (power * decay * k[axis] / 2);
      result.virial[axis][axis] -= power * value / 2;
    }
    for (std::size_t i = 0; i < count; ++i) {
      result.forces[i] += k * (half * value * std::imag(phases[i] * std::conj(a(i) * sum_b + b(i) * sum_a)));
    }
  };
  for (int x = 0; x <= most(0); ++x) {
    for (int y = -most(1); y <= most(1); ++y) {
      for (int z = -most(2); z <= most(2); ++z) {
        add_wave((inverse[0] * x + inverse[1] * y + inverse[2] * z) * (2 * pi / volume(box)), x == 0 ? 1 : 2);
      }
    }
  }
}

Result gaussian_ewald(const Sample& sample, double beta, double epsilon_r = 1) {
  const Strength charge = [&](std::size_t i) { return sample.atom(i).a.charge; };
  const auto green = [&](double k) {
    return units::coulomb / epsilon_r *
           (k == 0 ? -pi / (beta * beta) : 4 * pi * std::exp(-k * k / (4 * beta * beta)) / (k * k));
  };
  Result result;
  add_waves(sample, green, 8 * beta, charge, charge, result);
  return result;
}

/// A mesh term on a device. It is built for the sample's box, which may change afterwards.
class Harness {
 public:
  Harness(Device& device, const Sample& sample, const RunParams& params, const MeshSettings& settings)
      : domain_(device, sample.system, params), term_(make_pme(domain_, sample.system, params, settings, sample.box)) {
    domain_.set_grid({2, 1, 1});
  }

  Result evaluate(const Sample& sample, bool sums = true) {
    Device& device = domain_.device();
    domain_.set_box(sample.box);
    domain_.set_positions(sample.positions);
    const int slope_entry = domain_.ledger.lambda_slope(LambdaKind::coulomb);
    const Buffer<double> records = device.allocate<double>(domain_.ledger.size());
    Plan plan;
    term_->add_tasks(plan, {{.energy = sums, .virial = sums}, 10}, domain_.forces);
    launches = static_cast<int>(plan.tasks().size());
    domain_.close_ledger(plan, records, 0);
    device.run(std::move(plan));
    const std::vector<double> record = device.read(records);
    Result result{domain_.ledger.potential(record), Ledger::virial(record), {}, record[slope_entry]};
    for (const Vec3f force : domain_.read_forces()) result.forces.push_back(widen(force));
    return result;
  }

  int launches = 0;  ///< Of the last evaluation.

 private:
  Domain domain_;
  std::unique_ptr<ForceTerm> term_;
};

/// The worst atom's error over the root mean square force.
double force_error(const Result& got, const Result& expected) {
  double worst = 0;
  double squares = 0;
  for (std::size_t i = 0; i < expected.forces.size(); ++i) {
    const double error = length(got.forces[i] - expected.forces[i]);
    worst = error <= worst ? worst : std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
    squares += dot(expected.forces[i], expected.forces[i]);
  }
  return worst / std::sqrt(squares / static_cast<double>(expected.forces.size()));
}

void expect_close(const Result& got, const Result& expected, double tolerance) {
  EXPECT_LT(force_error(got, expected), tolerance);
  const double margin = tolerance * std::abs(expected.energy);
  EXPECT_NEAR(got.energy, expected.energy, margin);
  for (int k = 0; k < 9; ++k) EXPECT_NEAR(got.virial[k / 3][k % 3], expected.virial[k / 3][k % 3], margin) << k;
}

/// A soft Gaussian, for which a small grid is nearly exact.
MeshSettings soft_mesh(std::array<int, 3> grid, int order) { return {{.cutoff = 1, .beta = 1.5}, grid, order}; }

TEST_P(EveryDevice, MeshMatchesEwaldSumAndFollowsTheBox) {
  Harness harness(device(), clumps(brick), {}, soft_mesh({36, 32, 40}, 6));
  for (const Box& box : {brick, skewed}) {
    const Result expected = gaussian_ewald(clumps(box), 1.5);
    expect_close(harness.evaluate(clumps(box)), expected, 2e-5);
    EXPECT_LT(force_error(harness.evaluate(clumps(box), false), expected), 2e-5);
  }
}

TEST_P(EveryDevice, MeshSolvesASmallGridInOneLaunchAgainAndAgain) {
  if (!device().properties().has_device_fence) GTEST_SKIP() << "its work-groups cannot wait for each other";
  setenv("OCTOMD_SMALL_GRID", "1", 1);
  Harness harness(device(), clumps(brick), {}, soft_mesh({36, 32, 40}, 6));
  unsetenv("OCTOMD_SMALL_GRID");
  for (const Box& box : {brick, skewed}) {
    EXPECT_LT(force_error(harness.evaluate(clumps(box), false), gaussian_ewald(clumps(box), 1.5)), 2e-5);
    EXPECT_EQ(harness.launches, 3);
  }
}

TEST_P(EveryDevice, MeshCancelsANetChargeWithAUniformBackground) {
  const Sample sample = clumps(brick, 0.1);
  RunParams params;
  params.nonbonded.epsilon_r = 2;
  const Result expected = gaussian_ewald(sample, 1.5, 2);
  expect_close(Harness(device(), sample, params, soft_mesh({36, 32, 40}, 6)).evaluate(sample), expected, 2e-5);
}

TEST_P(EveryDevice, MeshGivesTheHighestWavesOfAnEvenGridTheSignsOfGromacs) {
  Sample sample = clumps(skewed);
  sample.positions.resize(64);
  sample.system.molecule_types[0].atoms.resize(64);
  for (int n = 0; n < 64; ++n) {
    const int row = n / 4 % 4, layer = n / 16;
    sample.positions[n] = narrow({0.6 * (n % 4) + 0.15 * std::sin(7 * n * n), 0.6 * row + 0.15 * std::sin(11 * n * n),
                                  0.425 * layer + 0.1 * std::sin(13 * n * n)});
    sample.atom(n).a.charge = sample.atom(n).b.charge = n % 2 == 0 ? 1 : -1;
  }
  const MeshSettings settings{{.cutoff = 0.8, .beta = 3.9042666}, {10, 12, 14}, 4};
  // "Coul. recip." of GROMACS 2026.3.
  EXPECT_NEAR(Harness(device(), sample, {}, settings).evaluate(sample).energy, 11283.09, 0.1);
}

TEST_P(EveryDevice, MeshRecoversFromPositionsThatAreNotFinite) {
  const Sample sample = clumps(brick);
  Sample broken = sample;
  broken.positions[3].x = std::numeric_limits<float>::quiet_NaN();
  broken.positions[70].y = std::numeric_limits<float>::infinity();
  broken.positions[140].z = -1e30F;
  Harness harness(device(), sample, {}, soft_mesh({36, 32, 40}, 6));
  harness.evaluate(broken);
  expect_close(harness.evaluate(sample), gaussian_ewald(sample, 1.5), 2e-5);
}

TEST_P(EveryDevice, MeshTakesOddAndPrimeGridSizesAndTheHighestOrder) {
  const Sample sample = clumps(skewed);
  Harness harness(device(), sample, {}, soft_mesh({37, 33, 35}, 12));
  expect_close(harness.evaluate(sample), gaussian_ewald(sample, 1.5), 2e-5);
}

TEST_P(EveryDevice, MeshTakesPlanesTooLargeForLocalMemory) {
  const Sample sample = clumps(skewed);
  Harness harness(device(), sample, {}, soft_mesh({125, 128, 182}, 4));
  expect_close(harness.evaluate(sample), gaussian_ewald(sample, 1.5), 1e-4);
}

TEST_P(EveryDevice, DispersionMeshMatchesEwaldSumWithLorentzBerthelotRule) {
  Sample sample = clumps(skewed);
  const std::array<double, 3> sigma = {0.25, 0.32, 0.4};
  const std::array<double, 3> epsilon = {0.1, 0.6, 0.3};
  sample.system.lj_type_count = 3;
  sample.system.lj_table.resize(9);
  for (std::size_t type = 0; type < 3; ++type) {
    const double c6 = 4 * epsilon[type] * std::pow(sigma[type], 6);
    sample.system.lj_table[4 * type] = {c6, c6 * std::pow(sigma[type], 6)};
  }
  RunParams params;
  params.nonbonded.coulomb = CoulombKind::reaction_field;
  params.nonbonded.lj_pme = LjGridRule::lorentz_berthelot;
  params.nonbonded.lj_cutoff = 2;
  const double beta = dispersion_beta(2, params.pme.lj_tolerance);

  // The transform of the smooth part of 1/r^6, by quadrature out to where its tail no longer matters.
  const auto green = [&](double k) {
    constexpr double step = 0.02;
    double sum = 0;
    for (int n = 1; n < 5000; ++n) {
      const double r = n * step;
      const double x = beta * beta * r * r;
      sum += (1 - std::exp(-x) * (1 + x + x * x / 2)) / std::pow(r, 4) * (k == 0 ? 1 : std::sin(k * r) / (k * r));
    }
    return 4 * pi * sum * step;
  };
  constexpr double spacing = 0.02;
  std::vector<double> table;
  for (int n = 0; n * spacing < 8 * beta + 1; ++n) table.push_back(green(n * spacing));
  const auto interpolated = [&](double k) {
    const auto n = static_cast<std::size_t>(std::lround(k / spacing));
    const double t = k / spacing - static_cast<double>(n);
    return n == 0 ? table[0]
                  : table[n] + t * (table[n + 1] - table[n - 1] + t * (table[n + 1] - 2 * table[n] + table[n - 1])) / 2;
  };
  Result expected;
  for (int type = 0; type < 3; ++type) {
    const Strength is_type = [&](std::size_t i) { return sample.atom(i).a.lj_type == type ? 1.0 : 0.0; };
    const Strength minus_c6 = [&](std::size_t i) {
      const int other = sample.atom(i).a.lj_type;
      return -4 * std::sqrt(epsilon[type] * epsilon[other]) * std::pow((sigma[type] + sigma[other]) / 2, 6);
    };
    add_waves(sample, interpolated, 8 * beta, is_type, minus_c6, expected);
  }
  expect_close(Harness(device(), sample, params, soft_mesh({36, 32, 40}, 6)).evaluate(sample), expected, 5e-5);
}

TEST_P(EveryDevice, MeshBlendsTheEndStatesOfPerturbedChargesAtTheStepsLambda) {
  Sample sample = clumps(brick);
  Sample end = sample;
  for (const auto& [id, change] : {std::pair{4, 0.9}, {100, -0.5}, {299, -0.4}}) {
    end.atom(id).a.charge = sample.atom(id).b.charge += change;
  }
  RunParams params;
  params.free_energy = {.initial_lambda = 0.2, .lambda_per_step = 0.01};
  const Result a = gaussian_ewald(sample, 1.5);
  const Result b = gaussian_ewald(end, 1.5);
  Result expected{0.7 * a.energy + 0.3 * b.energy};
  for (int axis = 0; axis < 3; ++axis) expected.virial[axis] = 0.7 * a.virial[axis] + 0.3 * b.virial[axis];
  for (std::size_t i = 0; i < a.forces.size(); ++i) expected.forces.push_back(0.7 * a.forces[i] + 0.3 * b.forces[i]);

  const Result got = Harness(device(), sample, params, soft_mesh({36, 32, 40}, 6)).evaluate(sample);
  expect_close(got, expected, 2e-5);
  EXPECT_NEAR(got.lambda_slope, b.energy - a.energy, 2e-5 * a.energy);
}

TEST_P(EveryDevice, SlabCorrectionMakesTheResultIndependentOfTheVacuum) {
  Sample sample = clumps(brick, 0.02);
  for (Vec3f& position : sample.positions) position.z = 1.3F + std::sin(position.z);
  RunParams params;
  params.periodic_z = false;
  params.walls.count = 2;
  params.pme.slab_correction = true;
  const auto with_factor = [&](double factor) {
    params.walls.ewald_z_factor = factor;
    return Harness(device(), sample, params, soft_mesh({26, 27, 75}, 8)).evaluate(sample);
  };
  const Result near = with_factor(3);
  const Result far = with_factor(4);
  EXPECT_LT(force_error(near, far), 1e-4);
  EXPECT_NEAR(near.energy, far.energy, 1e-4 * std::abs(far.energy));
}

TEST_P(EveryDevice, SurfaceTermTakesTheDipoleOfWholeMolecules) {
  Sample whole = clumps(brick);
  Vec3 dipole;
  for (int id = 0; id < 300; id += 2) {
    whole.system.molecule_types[0].interactions.push_back(
        {.kind = InteractionKind::bond, .atoms = {id, id + 1, -1, -1, -1}});
    whole.positions[id + 1] =
        whole.positions[id] + Vec3f{0.2F, -0.1F, 0.3F} * static_cast<float>(whole.atom(id).a.charge);
    dipole += widen(whole.positions[id] - whole.positions[id + 1]) * whole.atom(id).a.charge;
  }
  RunParams params;
  params.pme.epsilon_surface = 2;
  Result expected = gaussian_ewald(whole, 1.5);
  const double stiffness = 2 * pi * units::coulomb / (5 * volume(brick));
  expected.energy += stiffness * dot(dipole, dipole);
  for (int id = 0; id < 300; ++id) expected.forces[id] -= dipole * (2 * stiffness * whole.atom(id).a.charge);

  Sample cut = whole;
  for (int id = 0; id < 300; id += 7) cut.positions[id] += narrow(brick[id % 3]);
  expect_close(Harness(device(), cut, params, soft_mesh({36, 32, 40}, 6)).evaluate(cut), expected, 2e-5);
}

/// Adds what the pair kernel would: the gradient of 1/r less the smooth part, inside the cut-off.
void add_short_range(const Sample& sample, const Splitting& splitting, Result& result) {
  for (std::size_t i = 0; i < sample.positions.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Vec3 d = nearest_image(sample.box, widen(sample.positions[i] - sample.positions[j]));
      const double r = length(d);
      if (r >= splitting.cutoff) continue;
      const double slope = (smooth_potential(splitting, r + 1e-5) - smooth_potential(splitting, r - 1e-5)) / 2e-5;
      const Vec3 force =
          d * (units::coulomb * sample.atom(i).a.charge * sample.atom(j).a.charge * (1 / (r * r) + slope) / r);
      result.forces[i] += force;
      result.forces[j] -= force;
    }
  }
}

TEST_P(EveryDevice, ChosenMeshIsCoarserThanTheInputsAndAsAccurate) {
  const TprFile demo = read_tpr("examples/demo.tpr");
  Sample sample{.system = {.molecule_types = {{}}, .blocks = {{.count = 1}}},
                .positions = demo.state.positions,
                .box = demo.state.box};
  demo.system.for_each_atom([&](const Atom& atom, AtomId) { sample.system.molecule_types[0].atoms.push_back(atom); });
  const Splitting converged = gaussian_splitting(demo.params.nonbonded.coulomb_cutoff, 1e-7);
  Result exact = gaussian_ewald(sample, converged.beta);
  add_short_range(sample, converged, exact);
  const auto error_of = [&](const MeshSettings& settings) {
    Result got = Harness(device(), sample, demo.params, settings).evaluate(sample, false);
    add_short_range(sample, settings.splitting, got);
    double squares = 0;
    for (std::size_t i = 0; i < got.forces.size(); ++i) squares += std::pow(length(got.forces[i] - exact.forces[i]), 2);
    return std::sqrt(squares / static_cast<double>(got.forces.size()));
  };

  const MeshChoice choice = choose_mesh(device(), demo.system, demo.params, demo.state, false);
  const double error = error_of(choice.settings);
  const double input_error = error_of(input_mesh(demo.params));
  EXPECT_LT(choice.settings.grid[0], demo.params.pme.grid[0]);
  EXPECT_LE(error, input_error);
  EXPECT_NEAR(choice.error, error, 0.1 * error);
  EXPECT_NEAR(choice.input_error, input_error, 0.1 * input_error);

  const MeshChoice shorter = choose_mesh(device(), demo.system, demo.params, demo.state, true);
  EXPECT_LT(shorter.settings.splitting.cutoff, demo.params.nonbonded.coulomb_cutoff);
  EXPECT_LE(error_of(shorter.settings), input_error);

  TprFile alchemy = demo;
  alchemy.system.molecule_types[0].atoms[0].b.charge = 0;
  alchemy.params.free_energy = {.initial_lambda = 0};
  if (device().is_cpu()) {
    const MeshSettings finer = choose_mesh(device(), alchemy.system, alchemy.params, demo.state, true).settings;
    EXPECT_FALSE(finer.splitting.is_gaussian());
    EXPECT_EQ(finer.splitting.cutoff, demo.params.nonbonded.coulomb_cutoff);
    EXPECT_LE(error_of(finer), 0.55 * input_error);
  }

  RunParams slow_mesh = demo.params;
  slow_mesh.multiple_time_stepping = {.factor = 2, .mesh = true};
  EXPECT_EQ(choose_mesh(device(), demo.system, slow_mesh, demo.state, true).settings.splitting.cutoff,
            demo.params.nonbonded.coulomb_cutoff);
}

}  // namespace
}  // namespace octomd
