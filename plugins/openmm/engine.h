#pragma once

#include <array>
#include <functional>
#include <span>

#include "blueprint.h"
#include "openmm/reference/ReferencePlatform.h"

namespace octomd_openmm {

using HostState = OpenMM::ReferencePlatform::PlatformData;

/// The links of a Nose-Hoover thermostat. Empty vectors stand for zeros.
struct Chain {
  std::vector<double> positions, velocities;
};

/// A simulation of octomd, which each call first brings up to date with the host's state.
///
/// octomd keeps each particle in the box on its own, whereas on the host molecules are whole and move on continuously.
class Engine {
 public:
  /// `settings` are .mdp options, and `device` those of a simulation.
  Engine(const Blueprint& blueprint, Assembly assembly, octomd::Options settings, const octomd::Options& device,
         HostState& host);

  void set(const std::string& option, double value) { simulation_.set(option, written(value)); }

  void set_globals(const Parameters& parameters);
  /// Gives the barostat its temperature, and the long-range corrections. A new `ref-t` makes it forget the first.
  void weigh_volume_moves(double temperature, bool has_forgotten);
  bool has_anchors() const { return !anchors_.empty(); }
  /// If so, it must be built again.
  bool has_left_its_anchors() const { return farthest_from_anchor() > 0.25; }

  /// Returns the energy. With `adds_forces`, it adds them to the host's.
  double evaluate(bool adds_forces);

  /// On each step, `compute` is to add to the host's forces on `atoms`, whose positions it finds there.
  void add_host_force(const std::vector<int>& atoms, const std::function<void()>& compute);
  /// Leaves the result in the host's state.
  void run(int steps);
  Chain chain(int length);

 private:
  using Vectors = std::vector<OpenMM::Vec3>;

  octomd::Box box() const;
  /// The lattice vector that is nearest to `d`.
  OpenMM::Vec3 lattice_part(OpenMM::Vec3 d) const;
  OpenMM::Vec3 image_near(const octomd::Vector& position, const OpenMM::Vec3& place) const;
  std::vector<octomd::Vector> wrapped_positions() const;
  /// In sides of the box.
  double farthest_from_anchor() const;
  double energy_times_volume() const;
  void take_box(const octomd::Box& scaled);
  void check_pairs() const;
  void send_positions();

  HostState* host_;
  bool has_box_;
  double cutoff_, constant_energy_;
  std::vector<std::function<double()>> energies_times_volume_;
  std::vector<std::string> globals_;
  std::string known_globals_;
  std::vector<std::pair<int, OpenMM::Vec3>> anchors_;
  std::vector<Pair> arms_, field_pairs_;
  std::vector<Pair> walk_;  ///< Each particle once, with an earlier one of its molecule or else with itself.
  Vectors known_positions_, known_velocities_;
  octomd::Box known_box_;
  std::pair<double, double> known_weights_;
  octomd::Simulation simulation_;
};

}  // namespace octomd_openmm
