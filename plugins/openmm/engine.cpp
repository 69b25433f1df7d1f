#include "engine.h"

#include <algorithm>
#include <cmath>

namespace octomd_openmm {
namespace {

using OpenMM::Vec3;

Vec3 widen(const octomd::Vector& v) { return {v[0], v[1], v[2]}; }
octomd::Vector narrow(const Vec3& v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

std::vector<Pair> walk_molecules(int count, const std::vector<Pair>& arms) {
  std::vector<std::vector<int>> neighbours(count);
  for (const auto& [i, j] : arms) {
    neighbours[i].push_back(j);
    neighbours[j].push_back(i);
  }
  std::vector<Pair> walk;
  std::vector<char> is_reached(count);
  const auto reach = [&](int particle, int from) {
    if (std::exchange(is_reached[particle], 1) == 0) walk.emplace_back(particle, from);
  };
  std::size_t next = 0;
  for (int root = 0; root < count; ++root) {
    for (reach(root, root); next < walk.size(); ++next) {
      const int from = walk[next].first;
      for (const int particle : neighbours[from]) reach(particle, from);
    }
  }
  return walk;
}

octomd::Options joined(octomd::Options first, octomd::Options second) {
  first.merge(second);
  return first;
}

std::string both(const Pair& pair) {
  return "particles " + std::to_string(pair.first) + " and " + std::to_string(pair.second);
}

}  // namespace

Engine::Engine(const Blueprint& blueprint, Assembly assembly, octomd::Options settings, const octomd::Options& device,
               HostState& host)
    : host_(&host),
      has_box_(blueprint.has_box),
      cutoff_(blueprint.nonbonded ? blueprint.nonbonded->getCutoffDistance() : 0),
      constant_energy_(assembly.constant_energy),
      energies_times_volume_(std::move(assembly.energies_times_volume)),
      globals_(std::move(assembly.globals)),
      known_globals_(assembly.options.at("formula-globals")),
      arms_(std::move(assembly.arms)),
      field_pairs_(std::move(assembly.field_pairs)),
      walk_(walk_molecules(host.numParticles, arms_)),
      known_positions_(*host.positions),
      known_box_(box()),
      simulation_(
          octomd::Input(assembly.system,
                        {.positions = wrapped_positions(), .box = has_box_ ? std::optional(box()) : std::nullopt},
                        joined(std::move(settings), assembly.options)),
          device) {
  for (const int particle : assembly.anchored) anchors_.emplace_back(particle, known_positions_[particle]);
  check_pairs();
}

void Engine::set_globals(const Parameters& parameters) {
  std::string values = written_values(globals_, parameters);
  if (values != known_globals_) simulation_.set("formula-globals", values);
  known_globals_ = std::move(values);
}

double Engine::energy_times_volume() const {
  double sum = 0;
  for (const auto& correction : energies_times_volume_) sum += correction();
  return sum;
}

void Engine::weigh_volume_moves(double temperature, bool has_forgotten) {
  const std::pair weights{temperature, energy_times_volume()};
  if (std::exchange(known_weights_, weights) == weights && !has_forgotten) return;
  set("ensemble-temperature", weights.first);
  set("mc-energy-times-volume", weights.second);
}

double Engine::farthest_from_anchor() const {
  double farthest = 0;
  for (const auto& [particle, anchor] : anchors_) {
    const Vec3 d = (*host_->positions)[particle] - anchor;
    for (int axis = 0; axis < 3; ++axis)
      farthest = std::max(farthest, std::abs(d[axis]) / (*host_->periodicBoxSize)[axis]);
  }
  return farthest;
}

octomd::Box Engine::box() const {
  octomd::Box box{};
  for (int k = 0; k < 9 && has_box_; ++k) box[k] = host_->periodicBoxVectors[k / 3][k % 3];
  return box;
}

Vec3 Engine::lattice_part(Vec3 d) const {
  Vec3 sum;
  for (int axis = 2; axis >= 0 && has_box_; --axis) {
    const Vec3& side = host_->periodicBoxVectors[axis];
    if (std::abs(d[axis] - sum[axis]) > side[axis] / 2) sum += side * std::round((d[axis] - sum[axis]) / side[axis]);
  }
  return sum;
}

Vec3 Engine::image_near(const octomd::Vector& position, const Vec3& place) const {
  return widen(position) - lattice_part(widen(position) - place);
}

// Far from the box, single precision would lose digits.
std::vector<octomd::Vector> Engine::wrapped_positions() const {
  const Vec3 centre = *host_->periodicBoxSize / 2;
  std::vector<octomd::Vector> wrapped;
  wrapped.reserve(host_->numParticles);
  for (const Vec3& position : *host_->positions) wrapped.push_back(narrow(position - lattice_part(position - centre)));
  return wrapped;
}

void Engine::check_pairs() const {
  const Vectors& positions = *host_->positions;
  for (const Pair& pair : arms_) {
    constexpr double margin = 1.02;
    if (lattice_part((positions[pair.first] - positions[pair.second]) * margin) == Vec3()) continue;
    throw OpenMM::OpenMMException("octomd: " + both(pair) +
                                  " are half a box apart, in a term that is not periodic; make the molecule whole, or "
                                  "let the force use periodic boundary conditions");
  }
  for (const Pair& pair : field_pairs_) {
    Vec3 d = positions[pair.first] - positions[pair.second];
    d -= lattice_part(d);
    if (d.dot(d) < cutoff_ * cutoff_) continue;
    throw OpenMM::OpenMMException("octomd: with a reaction field, the charged " + both(pair) +
                                  " of an exception must be within the cut-off");
  }
}

void Engine::send_positions() {
  if (box() != known_box_) {
    simulation_.set_box(box());
    known_box_ = box();
  } else if (*host_->positions == known_positions_) {
    return;
  }
  known_positions_.clear();
  check_pairs();
  simulation_.set_positions(wrapped_positions());
  known_positions_ = *host_->positions;
}

double Engine::evaluate(bool adds_forces) {
  send_positions();
  const octomd::Frame frame = simulation_.frame(octomd::energies | (adds_forces ? octomd::forces : 0));
  for (int k = 0; k < host_->numParticles && adds_forces; ++k) (*host_->forces)[k] += widen(frame.forces[k]);
  const double correction = has_box_ ? energy_times_volume() / (known_box_[0] * known_box_[4] * known_box_[8]) : 0;
  return frame.energies.at("Potential") + constant_energy_ + correction;
}

void Engine::add_host_force(const std::vector<int>& atoms, const std::function<void()>& compute) {
  simulation_.add_force(atoms, [this, atoms, compute](const octomd::ForceCall& call) {
    Vectors& positions = *host_->positions;
    Vectors& forces = *host_->forces;
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      positions[atoms[k]] = image_near(call.positions[k], positions[atoms[k]]);
      forces[atoms[k]] = {};
    }
    compute();
    for (std::size_t k = 0; k < atoms.size(); ++k) call.forces[k] = narrow(forces[atoms[k]]);
  });
}

// The host's positions are scaled along, to tell which image each molecule has come to.
void Engine::take_box(const octomd::Box& scaled) {
  for (Vec3& position : *host_->positions) {
    for (int axis = 0; axis < 3; ++axis) position[axis] *= scaled[4 * axis] / known_box_[4 * axis];
  }
  for (int k = 0; k < 9; ++k) host_->periodicBoxVectors[k / 3][k % 3] = scaled[k];
  *host_->periodicBoxSize = {scaled[0], scaled[4], scaled[8]};
  known_box_ = scaled;
}

Chain Engine::chain(int length) {
  const octomd::Frame frame = simulation_.frame(octomd::energies);
  Chain links;
  for (int link = 0; link < length; ++link) {
    const std::string name = "Xi-" + std::to_string(link) + "-System";
    links.positions.push_back(frame.energies.at(name));
    links.velocities.push_back(frame.energies.at('v' + name));
  }
  return links;
}

void Engine::run(int steps) {
  send_positions();
  Vectors& positions = *host_->positions;
  Vectors& velocities = *host_->velocities;
  if (velocities != known_velocities_) {
    std::vector<octomd::Vector> values(velocities.size());
    std::ranges::transform(velocities, values.begin(), narrow);
    simulation_.set_velocities(values);
  }
  simulation_.run(steps);
  const octomd::Frame frame = simulation_.frame(octomd::positions | octomd::velocities);
  if (known_weights_.first > 0) take_box(frame.box);
  for (const auto& [particle, from] : walk_)
    positions[particle] = image_near(frame.positions[particle], positions[from]);
  std::ranges::transform(frame.velocities, velocities.begin(), widen);
  known_positions_ = positions;
  known_velocities_ = velocities;
  if (farthest_from_anchor() >= 0.5) {
    throw OpenMM::OpenMMException(
        "octomd: a particle whose coordinates are in a custom force has moved by a quarter of the box in " +
        std::to_string(steps) + " steps");
  }
  check_pairs();
}

}  // namespace octomd_openmm
