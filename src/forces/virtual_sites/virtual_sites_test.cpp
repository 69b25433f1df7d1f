#include "forces/virtual_sites/virtual_sites.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "testing/every_device.h"
#include "testing/random.h"

namespace octomd {
namespace {

using Kind = InteractionKind;
using Vectors = std::vector<Vec3>;

constexpr Box box{{{3, 0, 0}, {0.5, 3, 0}, {1, -1, 2.5}}};
constexpr int real_atoms = 4;
constexpr int atom_count = 17;

Vec3 unit(Vec3 v) { return v / length(v); }

/// Sites 4 to 13 and 16 are one of each kind, and 14 and 15 are built on sites.
Vectors with_sites(Vectors x) {
  const Vec3 ij = x[1] - x[0];
  const Vec3 ik = x[2] - x[0];
  const Vec3 il = x[3] - x[0];
  const Vec3 jk = x[2] - x[1];
  x[4] = x[2];
  x[5] = x[0] * 0.7 + x[1] * 0.3;
  x[6] = x[0] + unit(ij) * 0.12;
  x[7] = x[0] * 0.5 + x[1] * 0.2 + x[2] * 0.3;
  x[8] = x[0] + unit(ij * 0.6 + ik * 0.4) * -0.1;
  x[9] = x[0] + unit(ij) * -0.05 + unit(jk - ij * (dot(ij, jk) / dot(ij, ij))) * 0.09;
  x[10] = x[0] + ij * 0.2 + ik * -0.3 + cross(ij, ik) * 4.0;
  x[11] = x[0] + unit(ij + jk * 0.3 + (x[3] - x[1]) * 0.4) * 0.1;
  x[12] = x[0] + unit(cross(ik * 0.9 - ij, il * 1.1 - ij)) * 0.1;
  x[13] = x[0] * 0.5 + x[1] * 0.2 + x[3] * 0.3;
  x[15] = x[12] + unit(x[10] - x[12]) * 0.07;
  x[14] = x[15] * 0.4 + x[13] * 0.6;
  const Vec3 along = unit(ij - il * 0.5), normal = unit(cross(along, ik + il * 0.3));
  x[16] = x[0] + ij * 0.2 + ik * 0.1 + along * 0.05 + cross(normal, along) * -0.07 + normal * 0.04;
  return x;
}

std::vector<Vec3f> narrowed(const Vectors& vectors) {
  std::vector<Vec3f> result(vectors.size());
  std::ranges::transform(vectors, result.begin(), narrow);
  return result;
}

class Sites : public EveryDevice {
 protected:
  Sites() {
    system.molecule_types.emplace_back().atoms.resize(atom_count);
    system.blocks = {{.type = 0, .count = 1}};
    add(Kind::site_1, {4, 2}, {});
    add(Kind::site_2, {14, 15, 13}, {0.6});
    add(Kind::site_2, {5, 0, 1}, {0.3});
    add(Kind::site_2fd, {6, 0, 1}, {0.12});
    add(Kind::site_2fd, {15, 12, 10}, {0.07});
    add(Kind::site_3, {7, 0, 1, 2}, {0.2, 0.3});
    add(Kind::site_3fd, {8, 0, 1, 2}, {0.4, -0.1});
    add(Kind::site_3fad, {9, 0, 1, 2}, {-0.05, 0.09});
    add(Kind::site_3out, {10, 0, 1, 2}, {0.2, -0.3, 4});
    add(Kind::site_4fd, {11, 0, 1, 2, 3}, {0.3, 0.4, 0.1});
    add(Kind::site_4fdn, {12, 0, 1, 2, 3}, {0.9, 1.1, 0.1});
    add(Kind::site_4frame, {16, 0, 1, 2, 3}, {0.05, -0.07, 0.04, 0.2, 1, 0, 0.1, 0, 1, 0, -0.5, 0.3});
    add(Kind::site_n, {13, 0}, {3, 0.5});
    add(Kind::site_n, {13, 1}, {3, 0.2});
    add(Kind::site_n, {13, 3}, {3, 0.3});
    positions.resize(atom_count);
  }

  void add(Kind kind, const std::vector<int>& atoms, const std::array<double, max_interaction_parameters>& values) {
    Interaction interaction{kind, static_cast<int>(system.interaction_params.size())};
    std::ranges::copy(atoms, interaction.atoms.begin());
    system.molecule_types[0].interactions.push_back(interaction);
    system.interaction_params.push_back({values});
  }

  /// Each atom is in an image of its own, and the sites start a little off.
  void place() {
    Vectors start = with_sites(positions);
    for (int atom = 0; atom < atom_count; ++atom) {
      start[atom] += image_of(atom) + (atom < real_atoms ? Vec3{} : Vec3{0.1, 0.2, -0.1});
    }
    domain = std::make_unique<Domain>(device(), system);
    domain->set_box(box);
    domain->set_positions(narrowed(start));
    sites = make_virtual_sites(*domain, system, {});
    sites->add_placement(plan, {});
  }

  static Vec3 image_of(int atom) { return atom % 4 == 3 ? Vec3{} : box[atom % 4]; }

  Vectors random_vectors() {
    Vectors vectors(atom_count);
    for (Vec3& vector : vectors) vector = random.in_cube(1);
    return vectors;
  }

  /// The velocities of all, sites included, when the real atoms move at `velocities`.
  Vectors motion(const Vectors& velocities) const {
    constexpr double time = 1e-6;
    Vectors ahead = positions;
    Vectors behind = positions;
    for (int atom = 0; atom < real_atoms; ++atom) {
      ahead[atom] += velocities[atom] * time;
      behind[atom] -= velocities[atom] * time;
    }
    Vectors result = with_sites(ahead);
    std::ranges::transform(result, with_sites(behind), result.begin(),
                           [](Vec3 a, Vec3 b) { return (a - b) / (2 * time); });
    return result;
  }

  System system;
  testing::Random random{3};
  Vectors positions{{0, 0, 0}, {0.14, 0.02, 0}, {-0.05, 0.13, 0.03}, {-0.04, -0.06, 0.12}};
  std::unique_ptr<Domain> domain;
  std::unique_ptr<VirtualSites> sites;
  Plan plan;
};
RUN_ON_EVERY_DEVICE(Sites);

TEST_P(Sites, EachIsPlacedByItsFormulaInItsOwnImage) {
  place();
  device().run(plan);
  const Vectors expected = with_sites(positions);
  const auto placed = domain->read_positions();
  for (int atom = 0; atom < atom_count; ++atom) {
    EXPECT_LT(length(widen(placed[atom]) - image_of(atom) - expected[atom]), 2e-6) << "atom " << atom;
  }
}

TEST_P(Sites, VelocitiesAreTheRateOfChangeOfThePlaces) {
  place();
  const Vectors velocities = random_vectors();
  domain->set_velocities(narrowed(velocities));
  domain->copy_positions_to_frame(plan);
  domain->copy_velocities_to_frame(plan);
  sites->add_frame_velocities(plan);
  device().run(plan);
  const auto frame = device().read(domain->frame);
  const Vectors expected = motion(velocities);
  for (int atom = 0; atom < atom_count; ++atom) {
    EXPECT_LT(length(widen(frame[atom_count + atom]) - expected[atom]), 3e-5) << "atom " << atom;
  }
}

TEST_P(Sites, SpreadForcesDoTheSameWorkAndHaveTheirOwnVirial) {
  place();
  const Vectors forces = random_vectors();
  std::vector<Float4> packed;
  for (const Vec3f& force : narrowed(forces)) packed.push_back({force.x, force.y, force.z, 0});
  device().write(domain->forces, packed);
  sites->add_spreading(plan, {{.virial = true}}, domain->forces);
  const auto record = device().allocate<double>(domain->ledger.size());
  domain->close_ledger(plan, record, 0);
  device().run(plan);
  const auto spread = domain->read_forces();

  for (int n = 0; n < 3 * atom_count; ++n) {
    Vectors push(atom_count);
    push[n / 3][n % 3] = 1;
    const double work = std::inner_product(forces.begin(), forces.end(), motion(push).begin(), 0.0, std::plus{},
                                           [](Vec3 a, Vec3 b) { return dot(a, b); });
    EXPECT_NEAR(spread[n / 3][n % 3], work, 5e-5) << "atom " << n / 3;
  }
  const Vectors whole = with_sites(positions);
  for (int row = 0; row < 3; ++row) {
    Vec3 change;
    for (int atom = 0; atom < atom_count; ++atom)
      change += (widen(spread[atom]) - forces[atom]) * (-whole[atom][row] / 2);
    EXPECT_LT(length(Ledger::virial(device().read(record))[row] - change), 1e-5);
  }
}

TEST_P(Sites, ACircleOfSitesIsRefused) {
  system.molecule_types[0].interactions[4].atoms[1] = 14;
  EXPECT_THROW(place(), Error);
}

}  // namespace
}  // namespace octomd
